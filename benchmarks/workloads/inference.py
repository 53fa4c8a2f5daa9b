"""A paper's table: Firth's correction beside firthmodels, and model terms beside statsmodels' formulas."""

import numpy as np
import pandas as pd

from benchmarks.harness import Row, time_call, workload
from wekalike import Instances
from wekalike.classifiers import Logistic


def _sizes(scale):
    return 1000, round(200_000 * scale)


def _study(rows, seed):
    """Return a made-up study with six numbers, two nominal attributes and a rare event."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["x1", "x2", "x3", "x4"]).assign(
        age=rng.normal(50, 10, rows),
        bmi=rng.lognormal(3.2, 0.2, rows),
        race=pd.Categorical.from_codes(rng.integers(0, 3, rows), ["a", "b", "c"]),
        smoke=pd.Categorical.from_codes(rng.integers(0, 2, rows), ["no", "yes"]),
    )
    score = 0.04 * (frame["age"] - 50) + 0.5 * frame["x1"] + 0.7 * (frame["smoke"] == "yes") - 2.5
    return frame.assign(event=(score + rng.logistic(size=rows) > 0).astype(int))


def _our_table(frame, **options):
    model = Logistic(**options)
    model.buildClassifier(Instances.from_pandas(frame))
    return model.inference().table


@workload
def firth_with_intervals(scale, seed):
    """Both give profile-likelihood intervals and penalised likelihood-ratio p-values for every term."""
    from firthmodels import FirthLogisticRegression

    for rows in _sizes(scale):
        frame = _study(rows, seed)

        def theirs(frame=frame):
            inputs = pd.get_dummies(frame.drop(columns="event"), drop_first=True, dtype=float)
            return FirthLogisticRegression().fit(inputs, frame["event"]).lrt().conf_int(method="pl")

        theirs(frame[:1000])  # It compiles its own kernels.
        timing = time_call(lambda frame=frame: _our_table(frame, firth=True), budget=2)
        yield Row(
            f"Firth with intervals, {rows:,} rows", timing, {"firthmodels": time_call(theirs, budget=2)}
        )


@workload
def inference_with_terms(scale, seed):
    """From a DataFrame and a formula to coefficients, p-values and intervals."""
    import statsmodels.formula.api as smf

    terms = "x1 + x2 + log(age) + spline(bmi, 4) + smoke*race"
    formula = "event ~ x1 + x2 + np.log(age) + cr(bmi, df=4, constraints='center') + smoke*race"
    for rows in _sizes(scale):
        frame = _study(rows, seed)

        def theirs(frame=frame):
            fit = smf.logit(formula, frame).fit(disp=False)
            return fit.pvalues, fit.conf_int()

        timing = time_call(lambda frame=frame: _our_table(frame, terms=terms), budget=2)
        yield Row(
            f"Inference with terms, {rows:,} rows", timing, {"statsmodels": time_call(theirs, budget=2)}
        )
