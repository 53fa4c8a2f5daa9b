"""A file whose checksum fits, but whose content does not, is refused on loading."""

import json
import math

import model_samples
import numpy as np
import pytest

import wekalike
from wekalike import DataError, SchemeError
from wekalike.classifiers import OneR, ZeroR
from wekalike.classifiers.rules.zero_r import Constant
from wekalike.io.models.file import FORMAT

from model_support import rewritten
from support import sample
from toolbox_support import built, filtered

FOLDER = model_samples.FOLDER / f"version-{FORMAT}"
every_sample = pytest.mark.parametrize("stored", sorted(FOLDER.glob("*.model")), ids=lambda path: path.stem)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.model"


def document_of(stored):
    return json.loads(stored.read_bytes().split(b"\n")[1])


def edited(name, path, edit):
    """Load a sample after ``edit`` has changed the parts of its scheme."""
    document = document_of(FOLDER / f"{name}.model")
    edit(document["scheme"][2])
    return wekalike.load(rewritten(FOLDER / f"{name}.model", path, lambda _: json.dumps(document)))


def damaged_copies(stored, path):
    """Yield copies in which one array lacks its last entry, or holds integers that are far too large."""
    start = 0
    for at, (dtype, shape, order) in enumerate(document_of(stored)["arrays"]):
        size = np.dtype(dtype).itemsize
        end = start + math.prod(shape) * size
        if shape and end > start:
            document, shorter = document_of(stored), [*shape[:-1], shape[-1] - 1]
            document["arrays"][at] = [dtype, shorter, order]
            yield spliced(stored, path, document, start + math.prod(shorter) * size, end, b"")
            if dtype[1] in "iu":
                large = np.full(shape, np.iinfo(dtype).max // 2, dtype).tobytes()
                yield spliced(stored, path, document_of(stored), start, end, large)
        start = end


def spliced(stored, path, document, start, end, content):
    return rewritten(
        stored, path, lambda _: json.dumps(document), lambda old: old[:start] + content + old[end:]
    )


@every_sample
def test_no_damaged_array_fails_only_at_prediction(stored, path):
    test = model_samples.rows(stored.stem)[1]
    shape = model_samples.results(wekalike.load(stored), test).shape
    for damaged in damaged_copies(stored, path):
        try:
            scheme = wekalike.load(damaged)
        except DataError:
            continue
        # Some arrays, such as the history of the loss, may have any length.
        assert model_samples.results(scheme, test).shape[0] == shape[0] and str(scheme)


@every_sample
def test_a_built_in_stores_none_of_its_attributes(stored):
    assert set(document_of(stored)["scheme"][2]) <= {"options", "header", "common", "learned"}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda parts: parts["learned"][3].pop("prior"), "BestRule.prior is missing"),
        (lambda parts: parts["learned"][3].update(extra=1), "has no field 'extra'"),
        (lambda parts: parts["learned"][3].update(rows="80"), "rows has the wrong type: str"),
        (lambda parts: parts["learned"][3]["rule"][3].update(column=99), "column holds an index"),
        (lambda parts: parts.update(learned=parts["learned"][3]["rule"]), "record has the wrong type"),
        (lambda parts: parts.pop("learned"), "record has the wrong type"),
        (lambda parts: parts["learned"].__setitem__(2, 9), "version 9 of the record 'one-r'.*Upgrade"),
        (lambda parts: parts["options"].update(depth=3), "option 'depth', which this release lacks"),
        (lambda parts: parts["options"].update(min_bucket_size=0), "min_bucket_size has a value"),
        (lambda parts: parts["common"].update(novelty=1), "'novelty', which this release lacks"),
        (lambda parts: parts["common"].update(concerns=1), "concerns has the wrong type"),
        (lambda parts: parts.update(attributes={"decide": 1}), "attributes beside its record"),
    ],
)
def test_a_part_that_does_not_fit_is_named(edit, message, path):
    with pytest.raises(DataError, match=message):
        edited("OneR", path, edit)


def test_an_option_or_common_entry_that_is_newer_than_the_file_has_its_default(path):
    model = edited("OneR", path, lambda parts: parts.update(options={}, common={}))
    assert model.spec() == OneR().spec() and model.concerns == ()


def test_a_renamed_attribute_in_format_1_is_refused(path):
    old = model_samples.FOLDER / "version-1" / "ZeroR.model"
    with pytest.raises(DataError, match="damaged"):
        wekalike.load(rewritten(old, path, lambda text: text.replace('"prior"', '"shares"')))


@pytest.mark.parametrize("prediction", [np.ones(2), np.ones(3, dtype=int)])
def test_a_record_that_could_not_be_loaded_is_not_saved(prediction, path):
    model = built(ZeroR(), sample("iris"))
    model.learned = Constant(prediction)
    with pytest.raises(SchemeError, match=r"ZeroR cannot be saved: .*prediction has the"):
        wekalike.save(model, path)
    assert not path.exists()


def test_roles_and_guessed_types_come_back(path):
    data = sample("weather.numeric").with_roles(id="temperature", ignore="windy")
    step = wekalike.filters.Center()
    step.setInputFormat(data.derive(data.header.with_guessed(["outlook"])))
    wekalike.save(step, path)
    header = wekalike.load(path).header
    assert header == data.header and header.guessed == {"outlook"}


def test_a_filter_that_is_given_another_format_saves_nothing_that_it_learned(path):
    step = wekalike.filters.Center()
    filtered(step, sample("glass"))
    step.setInputFormat(sample("iris"))
    wekalike.save(step, path)
    assert "learned" not in document_of(path)["scheme"][2]
    assert wekalike.load(path).process(sample("iris")).header == sample("iris").header
