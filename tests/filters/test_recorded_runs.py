"""The filters give what Weka gave."""

import numpy as np
import pytest

from wekalike.base.scheme import from_spec
from wekalike.base.tokens import splitOptions

from support import needs_weka
from tables import as_sparse
from toolbox_support import FILTER_CASES, filtered, read_text, record, recorded, split

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("spec", "name"), FILTER_CASES)
def test_output_options_and_relation_name(spec, name, sparse):
    options, *outputs = recorded()[f"{name}: {spec}"]
    step = from_spec(spec)
    # Weka leaves a space after a classifier that has no options.
    assert step.getOptions() == [t.rstrip() if t.startswith("weka.") else t for t in splitOptions(options)]
    results = filtered(step, *(as_sparse(data) if sparse else data for data in split(name)))
    for ours, theirs in zip(results, map(read_text, outputs), strict=True):
        assert ours.header.attributes == theirs.header.attributes
        numbers = ~ours.header.mask("string")
        np.testing.assert_allclose(ours.to_numpy()[:, numbers], theirs.to_numpy()[:, numbers], atol=1e-12)
        np.testing.assert_allclose(ours.weights, theirs.weights, atol=1e-6)
        for column in ours.pools:
            assert [row.stringValue(column) for row in ours] == [row.stringValue(column) for row in theirs]
    assert results[0].relationName() == read_text(outputs[0]).relationName()


@needs_weka
def test_the_record_is_what_weka_gives():
    assert record() == recorded()
