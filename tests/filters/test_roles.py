"""Filters on ids, ignored columns, free text, unseen labels, and weights given as shares."""

import numpy as np
import pytest

import wekalike
from wekalike import Attribute, DataError, Instances, TrustWarning
from wekalike.base.lookup.registry import BUILT_IN
from wekalike.base.scheme import from_spec
from wekalike.data.cells import is_unseen

from support import REFERENCE, sample
from toolbox_support import built, filtered

FILTERS = [entry.name for entry in BUILT_IN if entry.role == "filter"]
FILTERS[FILTERS.index("RemoveWithValues")] = "RemoveWithValues -C x -S 2 -F"  # The default column is a text.
LEFT_OUT = ["number", "code", "group", "day", "constant", "note"]


def messy(target="class"):
    attributes = [
        Attribute("number").with_role("guessed id"),
        Attribute.string("code").with_role("id"),
        Attribute("x"),
        Attribute("class", "ab"),
        Attribute("group", "pqr").with_role("ignored"),
        Attribute.date("day").with_role("ignored"),
        Attribute("constant").with_role("ignored"),
        Attribute("colour", "rgb"),
        Attribute.string("note").with_role("free text"),
    ]
    rows = [
        [
            n + 1,
            f"c{n}",
            n % 7,
            n % 2,
            n % 3 if n else None,
            1e9 * n,
            1 if n else None,
            n % 3,
            f"w{n % 4} all",
        ]
        for n in range(24)
    ]
    return Instances("messy", attributes, rows, target=target)


@pytest.mark.parametrize(
    ("spec", "target"),
    [
        *((name, "class") for name in FILTERS),
        ("SupervisedNominalToBinary", "x"),
        ("Discretize -D -R 1-7", "class"),
        ("NumericToNominal -V -R x", "class"),
        ("StringToNominal -R first-last", "class"),
    ],
)
def test_columns_that_are_no_inputs_pass_through(spec, target):
    data, step = messy(target), from_spec(spec)
    filtered(step, data)
    takes_text = "String" in spec or spec == "RemoveType"
    kept = LEFT_OUT[:-1] if takes_text else LEFT_OUT
    before, after = data.select(kept), step.process(data).select(kept)
    assert after.header == before.header
    assert [row.stringValue(1) for row in after] == [row.stringValue(1) for row in before]
    np.testing.assert_array_equal(after.to_numpy(), before.to_numpy())


@pytest.mark.parametrize(
    ("spec", "made"),
    [
        ("StringToWordVector", "all"),
        ("StringToNominal", "note"),
        ("StringToWordVector -R code", "c7"),
        ("StringToNominal -R 2", "code"),
        ("NumericToNominal -R x,number", "number"),
        ("Discretize -R first", "number"),
        ("NominalToBinary -R group", "group=q"),
        ('MultiFilter -F "Remove -R 1" -F StringToWordVector', "all"),
    ],
)
def test_free_text_and_named_columns_become_inputs_that_later_data_needs(spec, made):
    data, step = messy(), from_spec(spec)
    header = filtered(step, data).header
    assert header.position(made) in header.inputs("numeric", "nominal")
    [taken] = step.taken_up(data.header)
    with pytest.raises(DataError, match=f"lacks the attribute '{data.header.names[taken]}'"):
        step.process(data.select(at for at in range(len(data.header)) if at != taken))


def test_the_free_text_of_a_csv_file_becomes_words_also_in_new_messages(tmp_path):
    step = from_spec("StringToWordVector")
    filtered(step, wekalike.read(REFERENCE / "faults" / "messages.csv", target="type"))
    assert step.trained_header().attribute("text").isString()
    (tmp_path / "new.csv").write_text("text\nclaim this prize\nsee you at lunch\n")
    words = step.process(wekalike.read(tmp_path / "new.csv", target=None)).select(["prize", "lunch"])
    assert words.to_numpy().tolist() == [[1, 0], [0, 1]]


def test_a_filtered_classifier_learns_from_free_text_and_stores_no_message(tmp_path):
    data = wekalike.read(REFERENCE / "faults" / "messages.csv", target="type")
    model = built(from_spec("FilteredClassifier -F StringToWordVector"), data[:150])
    assert (model.distributionsForInstances(data[150:]).argmax(axis=1) == data[150:].class_values()).all()
    wekalike.save(model, tmp_path / "a.model")
    assert data.instance(0).stringValue("text").encode() not in (tmp_path / "a.model").read_bytes()


def test_the_default_range_does_not_name_an_id_that_comes_last():
    data = messy().select(["x", "class", "code"])
    assert filtered(from_spec("StringToNominal"), data).header == data.header


@pytest.mark.parametrize(
    ("spec", "unused"),
    [
        ("Remove -R code,x", [1, 2]),
        ("Remove -V -R 8,1-3", [4, 5, 6, 8]),
        ("Standardize", []),
        ("RemoveUseless", []),
        ('MultiFilter -F "Remove -R 1" -F Standardize -F "Remove -R 2"', [0, 2]),
        ('MultiFilter -F "Remove -R 1" -F NominalToBinary -F "Remove -R 2"', [0]),
        (r'MultiFilter -F "MultiFilter -F \"Remove -R x\""', [2]),
    ],
)
def test_unused_inputs(spec, unused):
    assert from_spec(spec).unused_inputs(messy().header) == unused


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_that_promises_its_columns_keeps_them(name):
    data, step = messy(), from_spec(name)
    promised, names = step.kept_columns(data.header), filtered(step, data).header.names
    assert promised is None or names == [data.header.names[at] for at in promised]


@pytest.mark.parametrize("first", ["NumericToNominal", "NominalToBinary -N", "SupervisedNominalToBinary -N"])
def test_an_unseen_label_is_never_filled_with_the_commonest(first):
    def table(labels, rows):
        return Instances("d", [Attribute("colour", labels), Attribute("x"), Attribute("y")], rows, target="y")

    step = from_spec(f'MultiFilter -F "{first}" -F ReplaceMissingValues')
    filtered(step, table("rgb", [["r", 1, 1], ["r", 1, 2], ["g", 2, 3], ["b", 2, 4]]))
    with pytest.warns(TrustWarning):
        result = step.process(table(["pink"], [["pink", 5, 1], [None, None, 1]]))
    unseen, missing = result.to_numpy()[:, result.header.inputs("nominal")]
    assert len(unseen) > 1 and is_unseen(unseen).all() and not np.isnan(missing).any()


@pytest.mark.parametrize("spec", ["Standardize", "SupervisedDiscretize", "Discretize -F -M 30"])
def test_shares_teach_what_weights_that_average_one_do(spec):
    data = sample("iris")
    weights = np.arange(len(data)) % 3 / 2 + 0.5
    results = [filtered(from_spec(spec), data.derive(weights=weights / total)) for total in (1, len(data))]
    assert results[0].header == results[1].header
    np.testing.assert_allclose(results[0].to_numpy(), results[1].to_numpy(), atol=1e-12)
    assert results[1].sumOfWeights() == pytest.approx(1)


@pytest.mark.parametrize("first", ["Standardize", "AddExpression -E x+1"])
def test_a_chain_reads_free_text_that_came_as_labels(first):
    def table(*notes):
        attributes = [Attribute("x"), Attribute("note", notes).with_role("free text")]
        return Instances("d", attributes, [[row, note] for row, note in enumerate(notes)])

    chain = from_spec(f'MultiFilter -F "{first}" -F StringToWordVector')
    _, later = filtered(chain, table("a cat", "a dog"), table("no cat", "some dog"))
    assert later.select(["cat", "dog"]).to_numpy().tolist() == [[1, 0], [0, 1]]
