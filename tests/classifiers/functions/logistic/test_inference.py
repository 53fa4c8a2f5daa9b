import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from wekalike import Instances, OptionError
from wekalike.classifiers import GradientDescentLogistic, Logistic, LogisticRegressionWithSGD

from logistic_support import fitted, noisy, numeric
from support import reference, sample

LEARNERS = [Logistic(), GradientDescentLogistic(ridge=0)]


@pytest.mark.parametrize("model", LEARNERS, ids=repr)
def test_diabetes_equals_statsmodels(model):
    golden = reference("logistic")["maximum_likelihood_inference"]
    inference = fitted(model, sample("diabetes")).inference(reference="tested_negative")
    table = inference.table.iloc[[-1, *range(8)]]
    for ours, theirs in {
        "coefficient": "coefficients",
        "std_error": "standard_errors",
        "z": "z",
        "p": "p",
    }.items():
        np.testing.assert_allclose(table[ours], golden[theirs], rtol=1e-7)
    np.testing.assert_allclose(table[["lower", "upper"]], golden["ci95"], rtol=1e-7)
    np.testing.assert_allclose(
        table[["odds_ratio_lower", "odds_ratio_upper"]], np.exp(golden["ci95"]), rtol=1e-7
    )
    for name in ("log_likelihood", "null_log_likelihood", "aic", "bic"):
        assert getattr(inference, name) == pytest.approx(golden[name], rel=1e-12)
    assert inference.withheld == []


def mixed_frame(rows, classes):
    rng = np.random.default_rng(3)
    x, y = noisy(rows, 2, classes)
    colour = pd.Categorical.from_codes((y + rng.integers(0, 9, rows) // 2) % 4 + 1, ["unused", *"abcd"])
    flag = pd.Categorical.from_codes(rng.integers(0, 2, rows), ["no", "yes"])
    return pd.DataFrame(
        {"colour": colour, "age": 50 + 9 * x[:, 0], "flag": flag, "y": pd.Categorical(y.astype(str))}
    )


@pytest.mark.parametrize("model", LEARNERS, ids=repr)
@pytest.mark.parametrize("classes", [2, 3])
def test_nominal_inputs_and_three_classes_equal_statsmodels(model, classes):
    frame = mixed_frame(900, classes)
    inference = fitted(model, Instances.from_pandas(frame)).inference(reference="0", level=0.9)
    inputs = pd.get_dummies(frame.drop(columns="y"), prefix_sep="=", dtype=float).assign(Intercept=1.0)
    terms = ["colour=b", "colour=c", "colour=d", "age", "flag=yes", "Intercept"]
    theirs = sm.MNLogit(frame["y"].cat.codes.to_numpy(), inputs[terms].to_numpy()).fit(disp=False, tol=1e-14)
    assert inference.reference_levels == {"colour": "a", "flag": "no"}
    assert list(inference.table["term"]) == terms * (classes - 1)
    for ours, figure in {"coefficient": theirs.params, "std_error": theirs.bse, "p": theirs.pvalues}.items():
        np.testing.assert_allclose(inference.table[ours], figure.T.ravel(), rtol=1e-7)
    np.testing.assert_allclose(
        inference.table[["lower", "upper"]], theirs.conf_int(0.1).reshape(-1, 2), rtol=1e-7
    )
    assert (inference.aic, inference.bic) == pytest.approx((theirs.aic, theirs.bic), rel=1e-12)


def test_large_data_in_the_sparse_layout_equals_its_weighted_distinct_rows():
    frame = mixed_frame(1500, 2)
    large = fitted(Logistic(), Instances.from_pandas(frame).take(np.tile(np.arange(1500), 800))).inference()
    small = fitted(Logistic(), Instances.from_pandas(frame, weights=np.full(1500, 800))).inference()
    pd.testing.assert_frame_equal(large.table.drop(columns="p"), small.table.drop(columns="p"), rtol=1e-5)
    assert large.bic == pytest.approx(small.bic)


@pytest.mark.parametrize(
    ("model", "name", "reason"),
    [
        (GradientDescentLogistic(ridge=5), "diabetes", "penalty moved"),
        (Logistic(l1=1), "diabetes", "penalty"),
        (Logistic(), "iris", "separated by"),
        (Logistic(class_weights="balanced"), "diabetes", "class weights"),
        (Logistic(max_iterations=1), "diabetes", "short of the optimum"),
        (LogisticRegressionWithSGD(reg_type="none"), "diabetes", "short of the optimum"),
    ],
)
def test_misleading_figures_are_withheld_with_the_reason(model, name, reason):
    inference = fitted(model, sample(name)).inference()
    assert inference.table[["std_error", "z", "p", "lower", "odds_ratio_upper"]].isna().all(axis=None)
    assert math.isnan(inference.aic) and inference.table["coefficient"].notna().all()
    assert reason in inference.withheld[0] and reason in str(inference)


@pytest.mark.parametrize("model", LEARNERS, ids=repr)
def test_collinear_terms_are_withheld_and_the_others_kept(model):
    x, y = noisy()
    plain = fitted(model, numeric(x, y)).inference()
    inference = fitted(model, numeric(np.column_stack([x, x[:, 0] + 3 * x[:, 1]]), y)).inference()
    assert inference.withheld[0].endswith("collinear terms: 'x0', 'x1', 'x4'")
    np.testing.assert_allclose(inference.table["std_error"].dropna(), plain.table["std_error"][2:], rtol=1e-6)
    assert inference.aic == pytest.approx(plain.aic)


def test_the_flag_prints_the_table():
    model = Logistic()
    model.setOptions("-inference")
    text = str(fitted(model, sample("credit-g")))
    assert "std_error" in text and "Reference levels: checking_status=<0" in text and "AIC: 993.8178" in text


def test_bad_arguments():
    model = fitted(Logistic(), sample("diabetes"))
    with pytest.raises(OptionError, match="Did you mean 'tested_negative'"):
        model.inference(reference="tested_negativ")
    with pytest.raises(OptionError, match="between 0 and 1"):
        model.inference(level=95)
