import numpy as np
import pandas as pd
import pytest
from firthmodels import FirthLogisticRegression

import wekalike
from wekalike import Instances, OptionError, TrustWarning
from wekalike.classifiers import GradientDescentLogistic
from wekalike.evaluation.folds import with_fold_keys

from study_support import study_frame, trained


def separated_frame(rows=60, seed=0):
    frame = study_frame(rows, seed).drop(columns=["clinic", "ui"])
    frame.loc[frame["race"] == "other", "low"] = "b"
    return frame


def peer(frame):
    inputs = pd.get_dummies(frame.drop(columns="low"), drop_first=True, dtype=float).to_numpy()
    model = FirthLogisticRegression(backend="numpy", max_iter=500, gtol=1e-5, xtol=1e-5)
    return model.fit(inputs, frame["low"].cat.codes.to_numpy()).lrt()


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (separated_frame(), {}),
        (separated_frame(30, 1), {"learner": GradientDescentLogistic}),
        (study_frame(3000), {"level": 0.9}),
    ],
)
def test_estimates_intervals_and_p_values_equal_firthmodels(frame, options):
    inference, theirs = trained(frame, firth=True, **options).inference(), peer(frame)
    names = [*pd.get_dummies(frame.drop(columns="low"), drop_first=True, prefix_sep="="), "Intercept"]
    table = inference.table.set_index("term").loc[names]
    limits = theirs.conf_int(1 - inference.level, "pl", max_iter=500, tol=1e-8)
    np.testing.assert_allclose(table["coefficient"], [*theirs.coef_, theirs.intercept_], rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(table["std_error"], [*theirs.bse_], rtol=1e-5)
    np.testing.assert_allclose(table[["lower", "upper"]], limits, rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(table["p"], theirs.lrt_pvalues_, rtol=1e-4, atol=1e-12)
    assert inference.withheld == []


def test_a_two_by_two_table_gets_half_a_row_added_to_each_cell():
    frame = pd.DataFrame({"x": pd.Categorical([*"nnyy"]), "low": pd.Categorical([*"abab"])})
    model = trained(Instances.from_pandas(frame, weights=[9, 3, 0, 5]), firth=True)
    assert model.coefficients()["odds_ratio"][0] == pytest.approx((5.5 / 0.5) / (3.5 / 9.5), rel=1e-6)


def test_the_separation_warning_offers_it():
    with pytest.warns(TrustWarning, match="-firth"):
        assert "-firth" in trained(separated_frame()).inference().withheld[0]


def test_the_other_class_has_the_mirrored_intervals_also_after_loading(tmp_path):
    model = trained(separated_frame(), firth=True, term_tests=True)
    wekalike.save(model, tmp_path / "m.model")
    loaded = wekalike.load(tmp_path / "m.model")
    assert str(loaded) == str(model)
    usual, mirrored = model.inference(), loaded.inference(reference="b").table
    np.testing.assert_allclose(mirrored[["upper", "lower"]], -usual.table[["lower", "upper"]])
    tests = usual.term_tests.set_index("term")
    assert tests["df"].to_dict() == {"age": 1, "bmi": 1, "race": 2, "smoke": 1}
    assert tests["p"]["age"] == pytest.approx(usual.table["p"][0])
    with pytest.raises(OptionError, match=r"level=0\.9"):
        model.inference(level=0.9)


def test_collinear_terms_get_no_interval_and_the_others_keep_theirs():
    frame = separated_frame()
    plain = trained(frame, firth=True).inference().table.set_index("term")
    frame.insert(0, "months", frame["age"] * 12)
    table = trained(frame, firth=True).inference().table.set_index("term")
    assert table.loc[["months", "age"], "lower"].isna().all()
    assert table["upper"]["race=other"] == pytest.approx(plain["upper"]["race=other"], rel=1e-4)


def test_other_penalties_and_more_classes_are_refused():
    with pytest.raises(OptionError, match="penalty of its own"):
        trained(study_frame(), firth=True, ridge=1)
    with pytest.raises(wekalike.CapabilityError, match="two labels"):
        trained(study_frame(classes=3), firth=True)


def test_groups_do_not_make_a_separating_term_look_certain():
    # Three rows are exposed, all with the event. Firth's correction adds a half to each cell of the table.
    frame = pd.DataFrame(
        {
            "patient": np.arange(103),
            "exposed": [1] * 3 + [0] * 100,
            "event": pd.Categorical(["yes"] * 28 + ["no"] * 75),
        }
    )
    data = with_fold_keys(Instances.from_pandas(frame), group="patient")
    exposed = trained(data, firth=True).inference().table.set_index("term").loc["exposed"]
    independent = np.sqrt(1 / 3.5 + 1 / 0.5 + 1 / 25.5 + 1 / 75.5)  # Woolf's formula
    assert exposed["std_error"] == pytest.approx(independent, rel=0.01)
