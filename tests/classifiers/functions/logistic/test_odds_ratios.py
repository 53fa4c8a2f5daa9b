import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special

import wekalike
from wekalike import Instances
from wekalike.classifiers import GradientDescentLogistic, Logistic, LogisticRegressionWithSGD

from logistic_support import fitted, noisy, numeric, topics
from support import REFERENCE, sample

UNPENALISED = [Logistic(), GradientDescentLogistic(ridge=0)]


def fault(name):
    return wekalike.read(REFERENCE / "faults" / name)


def statsmodels_fit(x, y):
    return sm.Logit(y, sm.add_constant(x, prepend=False)).fit(disp=False, tol=1e-12)


@pytest.mark.parametrize("learner", UNPENALISED, ids=repr)
def test_odds_ratios_are_for_the_positive_label(learner):
    model = fitted(learner.makeCopy(), fault("smoking.csv"))
    row = model.inference().table.iloc[0]
    assert row["class"] == "1" == model.coefficients()["class"][0]
    figures = row[["odds_ratio", "odds_ratio_lower", "odds_ratio_upper"]].tolist()
    assert figures == pytest.approx(4 * np.exp(np.array([0, -1.959964, 1.959964]) * 0.3**0.5))
    model.positive = "0"
    assert model.coefficients().loc[0, ["class", "odds_ratio"]].tolist() == ["0", pytest.approx(0.25)]
    assert "log odds of '0' against '1'" in str(model)


@pytest.mark.parametrize("learner", [GradientDescentLogistic, Logistic, LogisticRegressionWithSGD])
@pytest.mark.parametrize("positive", ["Iris-setosa", "Iris-virginica"])
def test_of_many_classes_the_positive_one_is_never_the_reference(learner, positive):
    model = fitted(learner(positive=positive), sample("iris"))
    table, inference = model.coefficients(), model.inference()
    assert positive in set(table["class"]) and inference.reference_class not in set(table["class"])
    pd.testing.assert_frame_equal(table, inference.table[table.columns])


@pytest.mark.parametrize("learner", UNPENALISED, ids=repr)
def test_one_output_shows_one_set_against_a_named_level(learner):
    model = learner.makeCopy()
    model.report_inference = True
    table = fitted(model, fault("three_arms.csv")).coefficients()[:-1]
    assert table[["term", "reference_level"]].to_numpy().tolist() == [["arm=b", "a"], ["arm=c", "a"]]
    assert table["odds_ratio"].tolist() == pytest.approx([3, 9], rel=1e-6)
    text = str(model)
    assert text.count("arm=b") == 1 and text.count("arm=a") == 1 and "Reference levels: arm=a" in text


@pytest.mark.parametrize("learner", [GradientDescentLogistic, Logistic, LogisticRegressionWithSGD])
def test_a_coefficient_that_only_the_ridge_keeps_finite_is_marked(learner):
    model = fitted(learner(), fault("separated.csv"))
    table = model.coefficients().set_index("term")
    assert table["separated"]["marker"] and not table["separated"]["age"]
    assert "Only the penalty keeps these finite" in str(model)
    assert "separated by 'marker'" in model.inference().withheld[0]


@pytest.mark.parametrize("ridge", [0.1, 100])
def test_a_ridge_alone_marks_nothing(ridge):
    for name in ("diabetes", "credit-g"):
        assert (
            not fitted(GradientDescentLogistic(ridge=ridge), sample(name)).coefficients()["separated"].any()
        )


def test_the_same_ridge_allows_inference_on_many_rows_but_not_on_few():
    x, y = noisy(20_000, 3)
    inference, theirs = (
        fitted(GradientDescentLogistic(ridge=1), numeric(x, y)).inference(),
        statsmodels_fit(x, y),
    )
    assert inference.withheld == []
    assert (abs(inference.table["coefficient"] - theirs.params) < 0.1 * theirs.bse).all()
    np.testing.assert_allclose(inference.table["std_error"], theirs.bse, rtol=1e-3)
    few = fitted(GradientDescentLogistic(ridge=1), numeric(x[:60], y[:60])).inference()
    assert "the penalty moved" in few.withheld[0]


@pytest.mark.parametrize("rows", [500, 5000])
def test_a_tiny_ridge_that_decides_the_fit_withholds_inference(rows):
    rng = np.random.default_rng(0)
    years = rng.integers(1990, 2021, rows).astype(float)
    centred = (years - 2005) / 9
    y = rng.random(rows) < special.expit(centred**3 - 1.5 * centred)
    model = fitted(Logistic(), numeric(years[:, None] ** [1, 2, 3], y))
    assert "centre columns" in model.inference().withheld[0] and topics(model) == []
    powers = (years[:, None] - 2005) ** [1, 2, 3]
    table = fitted(Logistic(), numeric(powers, y)).inference().table
    np.testing.assert_allclose(table["z"], statsmodels_fit(powers, y).tvalues, rtol=1e-5)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
@pytest.mark.parametrize("row", [0, 1])
def test_one_extreme_value_is_no_separation(row):
    cells = sample("diabetes").to_numpy().copy()
    cells[row, 1] = 999_999
    x, y = cells[:, :-1], cells[:, -1]
    model, theirs = fitted(Logistic(), numeric(x, y)), statsmodels_fit(x, y)
    assert "separation" not in topics(model)
    table = model.inference().table
    assert (abs(table["coefficient"] - theirs.params) < 0.01 * theirs.bse).all()
    np.testing.assert_allclose(table["std_error"], theirs.bse, rtol=1e-3)


@pytest.mark.parametrize("value", [1e8, 1e9])
def test_a_far_more_extreme_value_is_no_separation_without_a_ridge(value):
    cells = sample("diabetes").to_numpy().copy()
    cells[0, 1] = value
    model = fitted(GradientDescentLogistic(ridge=0), numeric(cells[:, :-1], cells[:, -1]))
    assert "separation" not in topics(model)
    assert not model.coefficients()["separated"].any()


@pytest.mark.parametrize(("second_gaps", "is_withheld"), [(slice(0, 16), False), (slice(5, 21), True)])
def test_inference_is_withheld_past_one_filled_row_in_twenty(second_gaps, is_withheld):
    x, y = noisy(400)
    x[:16, 0] = x[second_gaps, 1] = np.nan
    withheld = fitted(Logistic(), numeric(x, y)).inference().withheld
    assert ["more than 5% of the rows" in reason for reason in withheld] == [True] * is_withheld


@pytest.mark.parametrize(("unit", "days"), [("year", 365.25), ("day", 1), ("hour", 1 / 24)])
@pytest.mark.parametrize("learner", UNPENALISED, ids=repr)
def test_a_date_has_its_coefficient_in_a_readable_unit(learner, unit, days):
    x, y = noisy(400, 1)
    when = (pd.Timestamp("2015-01-01") + pd.to_timedelta(x[:, 0] * days, unit="D")).round("ms")
    model = fitted(learner.makeCopy(), Instances.from_pandas(pd.DataFrame({"when": when, "y": y == 1})))
    row, theirs = model.inference().table.iloc[0], statsmodels_fit(x, y)
    assert row["term"] == f"when (per {unit})" and row["term"] in str(model)
    assert [row["coefficient"], row["std_error"]] == pytest.approx(
        [theirs.params[0], theirs.bse[0]], rel=1e-4
    )


@pytest.mark.parametrize("learner", [GradientDescentLogistic, Logistic])
def test_the_output_grows_linearly_with_the_class_labels(learner):
    def printed(labels):
        x = np.random.default_rng(0).standard_normal((600, 2))
        model = fitted(learner(ridge=1), numeric(x, np.arange(600) % labels, labels))
        assert len(model.coefficients()) == 3 * (labels - 1)
        return len(str(model))

    assert printed(200) < 2.3 * printed(100)


@pytest.mark.parametrize("learner", [GradientDescentLogistic(), Logistic(ridge=1)], ids=repr)
def test_a_large_model_marks_the_labels_that_lack_a_class(learner):
    rng = np.random.default_rng(0)
    shop, y = rng.integers(0, 400, 20_000), rng.random(20_000) < 0.5
    member = rng.random(20_000) < 0.99
    member[shop == 7] = True
    y[~member] = False
    y[shop == 7] = True
    frame = pd.DataFrame({"shop": pd.Categorical(shop), "member": member, "y": y})
    model = fitted(learner.makeCopy(), Instances.from_pandas(frame))
    table = model.coefficients()
    assert table["term"][table["separated"]].tolist() == ["shop=7", "member=True", "Intercept"]
    assert "separated by" in model.inference().withheld[0]


def test_a_fold_skips_the_refit_that_only_a_printed_model_needs(monkeypatch):
    monkeypatch.delattr("wekalike.classifiers.functions.logistic.training.separation.faint_ridge_optimum")
    data = fault("separated.csv")
    evaluation = wekalike.Evaluation(data)
    evaluation.crossValidateModel(GradientDescentLogistic(), data, 3, wekalike.Random(1))
    assert evaluation.pctCorrect() > 60
