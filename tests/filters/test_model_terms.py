import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from wekalike import CapabilityError, Instances, OptionError, TrustWarning
from wekalike.filters import ModelTerms

from study_support import study_frame

FRAME = study_frame(60).rename(columns={"clinic": "days-in.care"})
DATA = Instances.from_pandas(FRAME)


def learned(terms, data=DATA, **options):
    step = ModelTerms(terms=terms, **options)
    step.setInputFormat(data)
    step.process(data)
    return step


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("smoke*ui + age", ["smoke", "ui", "age", "smoke=yes:ui"]),
        ("low ~ AGE + age + 1", ["age"]),
        ("smoke:age", ["smoke=no:age", "smoke=yes:age"]),
        ("ui*age - age:ui", ["ui", "age"]),
        (". - race - smoke - 'days-in.care'", ["age", "bmi", "ui"]),
        ("sqrt(`days-in.care`) + age**-1 + I(bmi/5)", ["sqrt(days-in.care)", "age^-1", "bmi/5"]),
        ("poly(age, 3)", ["age", "age^2", "age^3"]),
        ("1", []),
    ],
)
def test_the_columns_have_readable_names(terms, names):
    assert learned(terms).getOutputFormat().header.names == [*names, "low"]


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("agee", "Did you mean 'age'"),
        ("days-in.care", "needs quotes: write 'days-in.care'"),
        ("age +", "at the end"),
        ("age + low", "is the class"),
        ("log(race)", "has labels"),
        ("spline(age)", "number of columns"),
        ("age - 1", "intercept"),
        ("__import__('os')", "no function"),
        ("'age", "never closed"),
        ("(" * 200 + "age", "nested"),
    ],
)
def test_a_faulty_formula_is_explained(terms, message):
    with pytest.raises(OptionError, match=message):
        learned(terms)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["age", "race", "ui", "log(", "spline(", "factor(", *"+-*:^().,2'"]), max_size=7)
)
def test_any_text_gives_columns_or_a_message(tokens):
    with contextlib.suppress(OptionError, CapabilityError):
        assert len(learned(" ".join(tokens)).process(DATA)) == len(DATA)


def test_a_spline_keeps_its_first_knots_and_is_straight_beyond_them():
    knots = np.quantile(FRAME["age"], np.linspace(0, 1, 5))
    curves, ages = CubicSpline(knots, np.eye(5)[:, 1:], bc_type="natural"), np.linspace(0, 100, 60)
    inside = ages.clip(knots[0], knots[-1])
    later = learned("spline(age, 4)").process(Instances.from_pandas(FRAME.assign(age=ages)))
    expected = curves(inside) + curves(inside, 1) * (ages - inside)[:, None]
    np.testing.assert_allclose(later.to_numpy()[:, :4], expected, atol=1e-12)


def test_a_logarithm_of_zero_is_refused_in_training_and_missing_later():
    with pytest.raises(CapabilityError, match=r"log\(x \+ 1\)"):
        learned("log(ui)")
    with pytest.warns(TrustWarning, match="counts as missing"):
        later = learned("log(age)").process(Instances.from_pandas(FRAME.assign(age=0.0)))
    assert np.isnan(later.attributeToDoubleArray(0)).all()


def test_reference_levels_survive_the_command_line_and_are_checked():
    step = ModelTerms(reference_levels={"a=b": "(1, 2]"})
    assert ModelTerms.forName("ModelTerms", step.getOptions()).reference_levels == {"a=b": "(1, 2]"}
    with pytest.raises(OptionError, match="not a label"):
        learned(".", reference_levels="race=blue")
    with pytest.raises(OptionError, match=r"factor\(ui\)"):
        learned(".", reference_levels="ui=1")


@pytest.mark.parametrize("terms", ["Age (years) + ui", "log(Age (years))", "ui*Age (years)"])
def test_a_name_with_brackets_is_not_taken_for_a_function(terms):
    data = Instances.from_pandas(FRAME.rename(columns={"age": "Age (years)"}))
    with pytest.raises(OptionError, match=r"needs quotes: write 'Age \(years\)'"):
        learned(terms, data)
