"""The reports and merits are those of Weka."""

import numpy as np
import pytest

import wekalike
from wekalike.base.scheme import from_spec

from command_support import command
from selection_support import CASES, from_weka, has_negative_correlation, path_of, recorded, tokens_of
from support import needs_weka, run_weka, sample_path

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")


@pytest.mark.parametrize("case", CASES, ids=" ".join)
def test_the_recorded_reports_and_merits(case, tmp_path):
    report, merits = recorded()[" ".join(case)]
    if not has_negative_correlation(case, report):
        assert command(tokens_of(case, tmp_path)).out == report + "\n"
    if merits:
        data = wekalike.read(path_of(case[0], tmp_path), target=2 if "-c 3" in case[3] else -1)
        evaluator, inputs = from_spec(case[1]), data.header.inputs().tolist()
        evaluator.buildEvaluator(data)
        ours = [evaluator.evaluateAttribute(at) for at in inputs]
        np.testing.assert_allclose(ours, np.array(merits)[inputs], rtol=0, atol=1e-10)


@needs_weka
def test_live_reports(tmp_path):
    cases = [
        ("unbalanced", "CfsSubsetEval", "BestFirst -D 2", "-x 2"),
        ("iris", "WrapperSubsetEval -B weka.classifiers.trees.J48", "GreedyStepwise", ""),
    ]
    for case, (report, _) in zip(cases, from_weka(cases, tmp_path), strict=True):
        assert command(tokens_of(case, tmp_path)).out == report + "\n"


@needs_weka
def test_the_classifier_prints_and_cross_validates_as_in_weka():
    line = ["weka.classifiers.meta.AttributeSelectedClassifier", "-t", str(sample_path("glass")), "-x", "3"]

    def without_times(report):
        lines = report[report.index("AttributeSelectedClassifier:") :].splitlines()
        return [each for each in lines if each and not each.startswith("Time taken")]

    assert without_times(command(line).out) == without_times(run_weka(*line))
