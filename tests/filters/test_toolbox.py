"""The discretizing, nominal, sampling and text filters, beyond the recorded runs."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from wekalike import Attribute, CapabilityError, DataError, Instances, OptionError, TrustWarning
from wekalike.base.scheme import from_spec
from wekalike.filters import (
    Center,
    ClassBalancer,
    Discretize,
    NumericToNominal,
    StringToNominal,
    StringToWordVector,
)
from wekalike.java.numbers import trimmed

from support import reference, sample
from tables import as_sparse, tables
from toolbox_support import filtered, split

EDGE = {
    spec: golden
    for spec, golden in reference("weka/edge/filters").items()
    if any(name in spec for name in ("Discretize", "ToNominal", "Resample", "filters.supervised.attribute"))
}


def numbers(*values):
    return Instances("d", [Attribute("x")], [[value] for value in values])


def texts(*values, labels="ab"):
    rows = [[value, at % len(labels)] for at, value in enumerate(values)]
    return Instances("d", [Attribute.string("text"), Attribute("class", labels)], rows, target=1)


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
@pytest.mark.parametrize("spec", EDGE)
def test_edge_cases(spec):
    golden = EDGE[spec]
    if "error" in golden:
        with pytest.raises(CapabilityError):
            filtered(from_spec(spec), *split("edge"))
        return
    train, test = filtered(from_spec(spec), *split("edge"))
    described = [[a.name(), list(a.labels) if a.isNominal() else a.kind] for a in train.header.attributes]
    assert described == golden["attributes"]
    np.testing.assert_array_equal(train.to_numpy(), np.array(golden["train"], dtype=float))
    np.testing.assert_array_equal(test.to_numpy(), np.array(golden["test"], dtype=float))
    assert train.weights.tolist() == golden["train_weights"]


@given(
    tables(min_rows=2),
    st.sampled_from(
        ["Discretize -B 3 -D", "Discretize -F -B 4", "SupervisedDiscretize -K", "NumericToNominal"]
    ),
)
def test_centred_sparse_data_gives_what_dense_data_gives(data, spec):
    centred = filtered(Center(), as_sparse(data.labelled()))
    dense = Instances.from_numpy(
        centred.to_numpy(), data.header.attributes, target=data.classIndex(), weights=centred.weights
    )
    with warnings.catch_warnings(action="ignore", category=TrustWarning):
        ours, expected = (filtered(from_spec(spec), form[::2], form) for form in (centred, dense))
    for result, plain in zip(ours, expected, strict=True):
        assert result.is_sparse and result.header == plain.header
        np.testing.assert_array_equal(result.to_numpy(), plain.to_numpy())


def test_wide_sparse_data_is_not_expanded():
    cells = sparse.hstack([sparse.eye_array(2_000_000, 1100), sparse.csr_array((2_000_000, 1))])
    data = Instances.from_numpy(
        cells, [*(Attribute(f"w{j}") for j in range(1100)), Attribute("c", "ab")], target="c"
    )
    for spec in ("Discretize -F -B 2", "SupervisedDiscretize", "NumericToNominal"):
        assert filtered(from_spec(spec), data).store.stored.nnz <= 1100


def test_many_rows_get_the_bins_that_few_do():
    data = numbers(*range(11), None)
    few, many = filtered(Discretize(bins=5), data, data[np.arange(3000) % 12])
    np.testing.assert_array_equal(few.to_numpy().ravel(), [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, np.nan])
    np.testing.assert_array_equal(many.to_numpy(), few.to_numpy()[np.arange(3000) % 12])


def test_cuts_that_look_alike_get_all_their_digits():
    labels = filtered(Discretize(bins=4), numbers(0, 4e-8)).attribute(0).labels
    assert labels[:2] == ("'(-inf-1.0E-8]'", "'(1.0E-8-2.0E-8]'")


def test_equal_width_refuses_infinity():
    with pytest.raises(CapabilityError, match="'x': it has an infinite value"):
        filtered(Discretize(), numbers(0, np.inf))


@given(st.lists(st.floats(allow_nan=False) | st.integers(-999, 999).map(lambda n: n / 128), min_size=1))
def test_numbers_are_labelled_as_weka_writes_them(values):
    result = filtered(NumericToNominal(), numbers(*values))
    assert [row.stringValue(0) for row in result] == [trimmed(value + 0.0, 6) for value in values]


def test_unseen_values_become_missing_and_are_reported():
    with pytest.warns(TrustWarning, match="NumericToNominal made values missing.*'x'.*'2.5'"):
        later = filtered(NumericToNominal(), numbers(1, 2), numbers(2.0000001, 2.5))[1]
    np.testing.assert_array_equal(later.to_numpy().ravel(), [1, np.nan])
    with pytest.warns(TrustWarning, match="StringToNominal made values missing.*'text'.*'new'"):
        later = filtered(StringToNominal(attributes="text"), texts("b", "a", "b"), texts("new", "a"))[1]
    assert [row.stringValue(0) for row in later] == ["?", "a"]


def test_class_balancer_keeps_the_total_and_skips_rows_without_a_class():
    train, test = split("edge")
    balanced, later = filtered(ClassBalancer(), train, test)
    totals = [balanced.weights[train.class_values() == label].sum() for label in (0, 1)]
    assert totals == pytest.approx([4.375, 4.375]) and balanced.weights[-1] == 1
    assert balanced.sumOfWeights() == pytest.approx(9.75) and (later.weights == test.weights).all()


def test_a_class_too_small_for_its_share_is_reported():
    with pytest.warns(TrustWarning, match="wants 28 rows of class 'bad', which has 20"):
        assert len(filtered(from_spec("SupervisedResample -B 1 -no-replacement"), sample("labor"))) == 48


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("Resample -V", "needs no_replacement"),
        ("Resample -Z 150 -no-replacement", "at most 100"),
        ("Resample -Z 1e30", "more than 1,000,000,000 rows"),
        ("Discretize -O", "no option '-O'"),
        ("StringToWordVector -stemmer weka.core.stemmers.LovinsStemmer", "It takes NullStemmer"),
        (
            "StringToWordVector -stopwords-handler weka.core.stopwords.Rainbow",
            "WordsFromFile .-stopwords FILE",
        ),
        ("StringToWordVector -prune-rate 10", "at most 0"),
        (
            'StringToWordVector -stopwords-handler "WordsFromFile -stopwords nowhere"',
            "cannot read the stop words",
        ),
    ],
)
def test_refusals(spec, message):
    with pytest.raises((OptionError, DataError), match=message):
        filtered(from_spec(spec), texts("a", "b"))


def test_a_word_may_be_an_attributes_name_and_the_class_is_kept():
    words = filtered(StringToWordVector(), texts("class class_ text", "first class"))
    assert words.header.names == ["class", "class__", "class_", "text", "first"]
    assert words.classIndex() == 0 and words.is_sparse
    assert words.to_numpy().tolist() == [[0, 1, 1, 1, 0], [1, 1, 0, 0, 1]]


def test_stop_words_from_a_file(tmp_path):
    (tmp_path / "stop.txt").write_bytes("\ufeffThe\r\n# cat\r\n a \r\n".encode())
    step = StringToWordVector(stopwords=f"WordsFromFile -stopwords {tmp_path}/stop.txt")
    assert filtered(step, texts("The cat", "the a dog")).header.names == ["class", "cat", "dog"]


@given(st.lists(st.none() | st.text("ab .\n\0é\U0001f600", max_size=12), min_size=1, max_size=8))
def test_word_counts_equal_a_plain_split(values):
    words = filtered(StringToWordVector(counts=True), texts(*values))
    for row, text in zip(words, values, strict=True):
        tokens = (text or "").replace(".", " ").replace("\n", " ").split(" ")
        found = {name: row.value(name) for name in words.header.names[1:] if row.value(name)}
        assert found == {token: tokens.count(token) for token in tokens if token}
