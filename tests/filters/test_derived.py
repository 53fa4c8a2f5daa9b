"""PrincipalComponents, AddExpression and AddClassification, beyond the runs that are recorded from Weka."""

import io
import re

import numpy as np
import pytest

import wekalike
from wekalike import Attribute, CapabilityError, Instances, OptionError, TrustWarning
from wekalike.base.scheme import from_spec
from wekalike.classifiers import FilteredClassifier
from wekalike.filters import AddClassification, AddExpression, PrincipalComponents

from support import sample
from tables import as_sparse
from toolbox_support import COMPONENT_CASES, built, filtered, mixed, read_text, recorded, split


def numbers(cells):
    return Instances.from_numpy(cells, [Attribute(f"x{at}") for at in range(cells.shape[1])])


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("spec", "name"), COMPONENT_CASES)
def test_the_components_are_wekas_but_for_their_signs(spec, name, sparse):
    expected = list(map(read_text, recorded()[f"{name}: {spec}"][1:]))
    results = filtered(from_spec(spec), *(as_sparse(data) if sparse else data for data in split(name)))
    signs = np.sign((results[0].to_numpy() * expected[0].to_numpy()).sum(axis=0))
    for ours, theirs in zip(results, expected, strict=True):
        np.testing.assert_allclose(ours.to_numpy() * signs, theirs.to_numpy(), atol=1e-8)
    assert results[0].relationName() == expected[0].relationName()
    for ours, theirs, sign in zip(results[0].header.names, expected[0].header.names, signs, strict=True):
        assert ours == theirs if sign > 0 else re.sub("[-+ ]", "", ours) == re.sub("[-+ ]", "", theirs)


@pytest.mark.parametrize("shape", [(60, 5), (12, 1200)])
def test_components_are_those_of_the_singular_value_decomposition(shape):
    cells = np.random.default_rng(0).gamma(2, size=shape)
    pca = PrincipalComponents(variance=1, center_only=True)
    result = filtered(pca, numbers(cells)).to_numpy()
    left, singular, _ = np.linalg.svd(cells - cells.mean(axis=0), full_matrices=False)
    rank = min(shape[0] - 1, shape[1])
    np.testing.assert_allclose(abs(result), abs(left * singular)[:, :rank], atol=1e-9)
    np.testing.assert_allclose(pca.explained_variance(), singular[:rank] ** 2 / (singular**2).sum())
    axes = np.array(list(pca.loadings().values()))
    assert (axes.max(axis=0) == abs(axes).max(axis=0)).all()


def test_an_unseen_label_counts_as_the_average_and_not_as_the_commonest():
    def table(labels, rows):
        return Instances("t", [Attribute("colour", labels), Attribute("x")], rows)

    train = table("rgb", [["r", 1], ["r", 2], ["g", 2], ["b", 3]])
    with pytest.warns(TrustWarning):
        _, later = filtered(PrincipalComponents(), train, table("rz", [["z", 2], [None, 2], ["r", 2]]))
    unseen, gap, commonest = later.to_numpy()
    np.testing.assert_allclose(unseen, 0, atol=1e-12)
    assert gap.any() and (gap == commonest).all()


def test_too_large_a_decomposition_is_refused_at_once():
    codes = np.arange(13_000.0)[:, None]
    with pytest.raises(CapabilityError, match="13,000 columns"):
        filtered(PrincipalComponents(), Instances.from_numpy(codes, [Attribute("c", range(13_000))]))


def computed(text, data=None):
    return filtered(AddExpression(expression=text, name="new"), data or mixed()).attributeToDoubleArray("new")


def random_formula(rng, depth):
    """Return a formula whose meaning does not depend on the language, but for the sign of a power."""
    if depth == 0:
        return rng.choice(["x0", "x1", "x0*2.", ".5*x1", "1e1*x0"])
    first, second = random_formula(rng, depth - 1), random_formula(rng, rng.integers(depth))
    forms = ["{}+{}", "{} - {}", "{}*{}", "{}/{}", "({})*({})", "-{}+{}", "abs({})^sin({})", "{}*-x0^2.+{}"]
    return rng.choice(forms).format(first, second)


def test_arithmetic_has_the_usual_precedence():
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(5, 2))
    names = {"x0": cells[:, 0], "x1": cells[:, 1], "abs": np.abs, "sin": np.sin}
    for _ in range(200):
        text = "x0*(" + random_formula(rng, 4) + ")"
        with np.errstate(all="ignore"):
            expected = eval(text.replace("^", "**"), names)
        if np.isfinite(expected).all():
            np.testing.assert_allclose(computed(text, numbers(cells)), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "at its end: expected a number"),
        ("a1 a2", "character 4: expected an operator, not 'a2'"),
        ("(a1", r"expected an operator or '\)'"),
        ("a1 != 2", "not '!'"),
        ("a8", "a1 to a7"),
        ("shapes", "Did you mean 'shape'"),
        ("a3+1", "A nominal attribute is a text"),
        ("a1>0", r"ifelse\(CONDITION"),
        ("pow(a1)", "takes 2 values"),
        ("ismissing(a1+1)", "one attribute"),
        ("ifelse(a3 is 'p,1,0)", "never closed"),
        ("ifelse(a3 regexp '(',1,0)", "regular expression"),
        ("__import__('os').getcwd()", "no function '__import__'"),
        ("a1.real", "expected an operator"),
        pytest.param("(" * 5000 + "1" + ")" * 5000, "nested more than 100", id="parentheses"),
        pytest.param("-" * 5000 + "1", "nested more than 100", id="signs"),
        pytest.param("1^" * 5000 + "1", "nested more than 100", id="powers"),
        pytest.param("1+" * 50_000 + "1", "longer than the limit", id="length"),
    ],
)
def test_a_wrong_expression_is_explained(text, fault):
    with pytest.raises(OptionError, match=fault):
        computed(text)


def test_a_long_sum_is_not_nested():
    assert (computed("+".join(["1"] * 3000)) == 3000).all()


def test_an_infinite_result_is_reported():
    with pytest.warns(TrustWarning, match="infinite in 1 of 2 rows, first in row 2"):
        assert computed("1/a1", numbers(np.array([[2.0], [0.0]]))).tolist() == [0.5, np.inf]


def test_a_formula_reads_new_ids_and_leaves_them_ids():
    def table(*ids):
        return Instances("t", [Attribute("id", ids).with_role("id")], [[each] for each in ids])

    step = AddExpression(expression="ifelse(id regexp 'A.*', 1, 0)")
    _, later = filtered(step, table("A1", "B1"), table("B2", "A2"))
    assert ([str(row) for row in later], later.header.ids()) == (["B2,0", "A2,1"], [0])


@pytest.mark.parametrize(
    "spec",
    [
        "AddExpression -E \"ifelse(a5 is 'Iris-setosa', 1, 0)\"",
        'MultiFilter -F "Reorder -R last-first" -F "AddExpression -E ifelse(ismissing(a1),1,0)"',
        "AddClassification -error",
    ],
)
def test_a_classifier_refuses_an_input_that_is_made_from_the_class(spec):
    with pytest.raises(CapabilityError, match="answer away"):
        built(FilteredClassifier(filter=spec), sample("iris"))


def test_a_classifier_refuses_a_formula_on_an_id():
    with pytest.raises(CapabilityError, match="-id or -ignore"):
        built(FilteredClassifier(filter="AddExpression -E a1"), sample("iris").with_roles(id=0))


def test_a_saved_model_labels_a_file_that_has_no_class(tmp_path):
    iris = sample("iris")
    model = built(from_spec("NaiveBayes"), iris)
    wekalike.save(model, tmp_path / "m")
    step = AddClassification(model_file=tmp_path / "m", classification=True, distribution=True, error=True)
    cells = filtered(step, iris.select([3, 2, 1, 0])).to_numpy()
    np.testing.assert_array_equal(cells[:, 5:8], model.distributionsForInstances(iris))
    assert (cells[:, 4] == cells[:, 5:8].argmax(axis=1)).all() and np.isnan(cells[:, 8]).all()


def test_a_class_of_whole_numbers_is_predicted_as_labels():
    data = wekalike.read(io.StringIO("x,y\n" + "1.5,7\n8.5,9\n" * 5), format="csv")
    result = filtered(AddClassification(classifier="NaiveBayes", classification=True, error=True), data)
    assert [str(row) for row in result[:2]] == ["1.5,7,7,no", "8.5,9,9,no"]


def test_reorder_drops_unlisted_columns_unread_and_never_copies_the_class():
    iris = sample("iris")
    model = built(FilteredClassifier(filter="Reorder -R last,4", classifier="NaiveBayes"), iris)
    assert model.distributionsForInstances(iris.select(["petalwidth"])).shape == (150, 3)
    with pytest.raises(OptionError, match="class 'class' twice"):
        filtered(from_spec("Reorder -R first-last,last"), iris)


def test_nominal_to_string_keeps_the_new_labels_of_a_later_batch():
    train, test = (Instances("t", [Attribute("c", labels)], [[0], [None]]) for labels in ("ab", "z"))
    assert [str(row) for row in filtered(from_spec("NominalToString"), train, test)[1]] == ["z", "?"]


def test_components_of_many_filled_gaps_give_no_inference():
    model = built(
        FilteredClassifier(filter="PrincipalComponents -M 1", classifier="Logistic"), sample("labor")
    )
    with pytest.raises(OptionError, match="missing value filled in"):
        model.inference()
