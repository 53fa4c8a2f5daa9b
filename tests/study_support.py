"""A made-up study, for the tests of terms, Firth's correction and a paper's table."""

import numpy as np
import pandas as pd

from wekalike import Instances
from wekalike.classifiers import Logistic


def study_frame(rows=400, seed=0, classes=2):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.normal(50, 10, rows),
            "bmi": rng.lognormal(3.2, 0.2, rows),
            "race": pd.Categorical.from_codes(rng.integers(0, 3, rows), ["black", "other", "white"]),
            "smoke": pd.Categorical.from_codes(rng.integers(0, 2, rows), ["no", "yes"]),
            "ui": rng.integers(0, 2, rows).astype(float),
            "clinic": rng.integers(0, 40, rows).astype(float),
        }
    )
    score = (
        0.04 * (frame["age"] - 50) + (frame["smoke"] == "yes") * (0.5 + frame["ui"]) + np.sin(frame["clinic"])
    )
    codes = np.digitize(score + rng.logistic(size=rows), [1, 2.5][: classes - 1])
    return frame.assign(low=pd.Categorical.from_codes(codes, ["a", "b", "c"][:classes]))


def trained(data, learner=Logistic, **options):
    model = learner(**options)
    model.buildClassifier(data if isinstance(data, Instances) else Instances.from_pandas(data))
    return model
