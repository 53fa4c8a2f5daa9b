import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2

import wekalike
from wekalike import Instances, OptionError
from wekalike.classifiers import GradientDescentLogistic
from wekalike.classifiers.functions.logistic.analysis import margins
from wekalike.evaluation.folds import with_fold_keys

from study_support import study_frame, trained

FRAME = study_frame()


def peer(terms, frame=FRAME, **keywords):
    learner = smf.logit if len(frame["low"].cat.categories) == 2 else smf.mnlogit
    return learner(f"y ~ {terms}", frame.assign(y=frame["low"].cat.codes)).fit(disp=0, tol=1e-12, **keywords)


def by_our_names(figures):
    return figures.rename(lambda name: name.replace("[T.", "=").replace("[", "=").replace("]", ""))


@pytest.mark.parametrize(
    "terms", ["age + smoke*ui", "race*smoke + race:age", "(age + bmi + race)**2 - age:bmi"]
)
@pytest.mark.parametrize("options", [{}, {"learner": GradientDescentLogistic, "ridge": 0, "delta": 1e-14}])
def test_interactions_equal_statsmodels(terms, options):
    table, theirs = trained(FRAME, terms=terms, **options).inference().table.set_index("term"), peer(terms)
    assert sorted(table.index) == sorted(by_our_names(theirs.params).index)
    for ours, figures in {"coefficient": theirs.params, "std_error": theirs.bse}.items():
        np.testing.assert_allclose(table[ours][by_our_names(figures).index], figures, rtol=1e-4)


def test_functions_splines_and_reference_levels_equal_statsmodels():
    terms = "age + age^2 + log(clinic + 1) + spline(bmi, 4) + race + factor(ui)"
    model = trained(FRAME, terms=terms, reference_levels="race=white,ui=1")
    low, *inner, high = np.quantile(FRAME["bmi"], np.linspace(0, 1, 5)).tolist()
    spline = f"cr(bmi, knots={inner}, lower_bound={low}, upper_bound={high}, constraints='center')"
    theirs = peer(f"age + I(age**2) + np.log(clinic + 1) + {spline} + C(race, Treatment('white')) + ui")
    inference, new = model.inference(), study_frame(300, seed=1)
    assert (inference.log_likelihood, inference.aic) == pytest.approx((theirs.llf, theirs.aic), rel=1e-9)
    np.testing.assert_allclose(model.distributionsForInstances(new)[:, 1], theirs.predict(new), rtol=1e-5)
    coefficients = inference.table.set_index("term")["coefficient"]
    assert coefficients["race=black"] == pytest.approx(theirs.params.iloc[1], rel=1e-5)
    assert coefficients["ui=0"] == pytest.approx(-theirs.params["ui"], rel=1e-5)


def test_columns_outside_the_terms_are_neither_stored_nor_needed(tmp_path):
    frame = FRAME.assign(bmi=FRAME["bmi"].where(FRAME.index % 2 == 0))
    for terms in ("age + smoke*ui", ". - bmi - race - clinic + smoke:ui"):
        model = trained(frame, terms=terms, complete_cases=True)
        assert (model.inference().rows, model.inference().withheld) == (400, [])
        wekalike.save(model, tmp_path / "m.model")
        assert b"white" not in (tmp_path / "m.model").read_bytes()
        scores = wekalike.load(tmp_path / "m.model").distributionsForInstances(FRAME[["ui", "smoke", "age"]])
        np.testing.assert_allclose(scores[:, 1], peer("age + smoke*ui").predict(), rtol=1e-6)


def test_complete_cases_are_offered_and_counted():
    frame = FRAME.assign(bmi=FRAME["bmi"].where(FRAME.index % 5 > 0))
    assert "-complete-cases" in trained(frame, terms="age + log(bmi)").inference().withheld[0]
    inference = trained(frame, terms="age + log(bmi)", complete_cases=True).inference()
    events = (frame.dropna()["low"] == "b").sum()
    assert (inference.rows, inference.incomplete_rows, inference.events) == (320, 80, events)
    assert inference.log_likelihood == pytest.approx(peer("age + np.log(bmi)", frame).llf)


@pytest.mark.parametrize("classes", [2, 3])
def test_each_terms_test_equals_that_of_two_statsmodels_fits(classes):
    frame, terms = study_frame(classes=classes), ["age", "race", "ui", "age:ui"]
    tests = trained(frame, terms="+".join(terms), term_tests=True).inference().term_tests
    full = peer("+".join(terms), frame)
    assert list(tests["term"]) == terms
    for test in tests.itertuples():
        reduced = peer("+".join(term for term in terms if term != test.term), frame)
        statistic, df = 2 * (full.llf - reduced.llf), full.df_model - reduced.df_model
        assert (test.statistic, test.df, test.p) == pytest.approx(
            (statistic, df, chi2.sf(statistic, df)), 1e-5
        )


def test_two_models_are_compared_only_if_nested_and_on_the_same_rows():
    small, large = trained(FRAME, terms="age + ui"), trained(FRAME, terms="poly(age, 2) + ui*smoke")
    statistic = 2 * (peer("age + I(age**2) + ui*smoke").llf - peer("age + ui").llf)
    assert small.likelihood_ratio_test(large) == pytest.approx((statistic, 3, chi2.sf(statistic, 3)))
    assert trained(FRAME).likelihood_ratio_test(small).df == 5
    refused = {
        "not nested": trained(FRAME, terms="log(age) + ui + race"),
        "different rows": trained(FRAME.assign(age=FRAME["age"] + FRAME["ui"])),
        "the same": trained(FRAME[["ui", "age", "low"]]),
        "Firth": trained(FRAME, firth=True),
    }
    for reason, other in refused.items():
        with pytest.raises(OptionError, match=reason):
            small.likelihood_ratio_test(other)


def test_clustered_errors_equal_statsmodels_and_are_named():
    frame = FRAME.assign(age=FRAME["age"].where(FRAME.index % 7 > 0))
    data = with_fold_keys(Instances.from_pandas(frame), group="clinic")
    inference = trained(data, complete_cases=True, term_tests=True).inference()
    groups = {"groups": frame.dropna()["clinic"].astype(int)}
    theirs = peer("age + bmi + race + smoke + ui", frame.dropna(), cov_type="cluster", cov_kwds=groups)
    errors = by_our_names(theirs.bse)
    np.testing.assert_allclose(
        inference.table.set_index("term")["std_error"][errors.index], errors, rtol=1e-6
    )
    race = theirs.wald_test_terms(scalar=True).table.loc["race"]
    assert inference.term_tests.set_index("term")["p"]["race"] == pytest.approx(race["pvalue"], rel=1e-5)
    assert "clustering by 'clinic' (40 groups)" in str(inference)


def test_marginal_effects_equal_statsmodels():
    effects = trained(FRAME, terms="smoke + age + bmi", marginal_effects=True).inference().marginal_effects
    theirs = peer("smoke + age + bmi").get_margeff(dummy=True)
    effects = effects.set_index("term").loc[["smoke=yes", "age", "bmi"]]
    np.testing.assert_allclose(effects[["effect", "std_error"]].T, [theirs.margeff, theirs.margeff_se], 1e-5)

    frame = study_frame(classes=3)
    theirs = peer("age + bmi", frame).get_margeff()
    for data, options in ((frame, {"terms": "age + bmi"}), (frame[["age", "bmi", "low"]], {})):
        effects = trained(data, marginal_effects=True, **options).inference().marginal_effects
        np.testing.assert_allclose(effects["effect"], theirs.margeff.T.ravel(), 1e-5)
        np.testing.assert_allclose(effects["std_error"], theirs.margeff_se.T.ravel(), 1e-5)


def test_marginal_effects_follow_an_attribute_through_its_terms():
    effects = trained(FRAME, terms="race*log(age)", marginal_effects=True).inference().marginal_effects
    theirs = peer("race*np.log(age)")

    def mean(**changes):
        return theirs.predict(FRAME.assign(**changes)).mean()

    expected = {
        "age": (mean(age=FRAME["age"] + 1e-4) - mean(age=FRAME["age"] - 1e-4)) / 2e-4,
        **{f"race={label}": mean(race=label) - mean(race="black") for label in ("other", "white")},
    }
    assert effects.set_index("term")["effect"].to_dict() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("options", [{}, {"terms": "race*log(age) + smoke"}])
def test_marginal_effects_do_not_depend_on_the_blocks(options, monkeypatch):
    frame = FRAME.sort_values("race")  # Some blocks then have one label only.
    whole = trained(frame, marginal_effects=True, **options).inference().marginal_effects
    monkeypatch.setattr(margins, "_BLOCK_CELLS", 300)
    in_blocks = trained(frame, marginal_effects=True, **options).inference().marginal_effects
    assert whole["effect"].notna().all()
    pd.testing.assert_frame_equal(in_blocks, whole, rtol=1e-7)


def test_a_weight_counts_as_that_many_rows():
    weights = np.arange(400) % 3
    options = {"terms": "spline(age, 3) + smoke", "firth": True, "term_tests": True, "marginal_effects": True}
    weighted = trained(Instances.from_pandas(FRAME, weights=weights), **options).inference()
    repeated = trained(FRAME.loc[FRAME.index.repeat(weights)], **options).inference()
    for name in ("table", "term_tests", "marginal_effects"):
        pd.testing.assert_frame_equal(getattr(weighted, name), getattr(repeated, name), rtol=1e-4)


def test_the_penalty_path_works_on_terms():
    path = GradientDescentLogistic(terms="log(age)*ui").regularization_path(Instances.from_pandas(FRAME))
    assert set(path["term"]) == {"log(age)", "ui", "log(age):ui", "Intercept"}


@pytest.mark.filterwarnings("error")
def test_the_terms_decide_which_ids_are_used_without_a_warning():
    data = Instances.from_pandas(pd.concat([pd.Series(range(400), name="id", dtype=float), FRAME], axis=1))
    assert data.header.ids() == [0]
    assert trained(data, terms="age").id_names == ("id",)
    assert list(trained(data, terms="id").coefficients()["term"]) == ["id", "Intercept"]
