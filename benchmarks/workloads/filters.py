"""The filters for rows, order and derived attributes at 50,000 rows, beside Weka and scikit-learn."""

import tempfile
from pathlib import Path

import numpy as np

import wekalike
from benchmarks import generate
from benchmarks.harness import Row, ours, time_call, time_command, weka, workload
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import splitOptions

SPECS = [
    "PrincipalComponents",
    "Reorder -R last-first",
    "AddExpression -E ifelse(a1>0,a2^2,log(abs(a3)+1))",
    "AddClassification -classification -distribution -W NaiveBayes",
    "NominalToString -C 31-38",
    "Randomize",
    "RemoveWithValues -C 1",
    "RemovePercentage -P 30",
    "RemoveRange -R 1-100",
    "RemoveFolds -V -S 1",
    "StratifiedRemoveFolds -V -S 1",
    "SpreadSubsample -M 1",
]


def _filtered(spec, data):
    step = from_spec(spec)
    step.setInputFormat(data)
    return wekalike.Filter.useFilter(data, step)


@workload
def more_filter_commands(scale, seed):
    """Whole commands. Weka runs once each, and its jar has no SMOTE."""
    path = generate.mixed_file(scale / 10, seed)
    with tempfile.TemporaryDirectory() as folder:
        for spec in SPECS:
            line = [
                *splitOptions(from_spec(spec).spec()),
                "-i",
                path,
                "-o",
                Path(folder, "out.arff"),
                "-c",
                "last",
            ]
            peers = {"Weka": time_command(weka(*line), repeats=1)}
            yield Row(f"command: {spec.split()[0]}", time_command(ours(*line), repeats=2), peers)


@workload
def more_filter_calls(scale, seed):
    """Calls on the numeric columns, for the filters that scikit-learn has a counterpart of."""
    from sklearn import decomposition, model_selection, neighbors, pipeline, preprocessing, utils

    data = generate.mixed(round(50_000 * scale), seed)
    data = _filtered("ReplaceMissingValues", data.select([*data.header.inputs("numeric"), "class"]))
    x, y = np.ascontiguousarray(data.to_numpy()[:, :-1]), data.class_values().astype(int)
    pca = pipeline.make_pipeline(preprocessing.StandardScaler(), decomposition.PCA(0.95))

    def training_fold():
        return x[next(model_selection.StratifiedKFold(10, shuffle=True, random_state=1).split(x, y))[0]]

    def smote():
        """scikit-learn has no SMOTE, so this is the same method on its neighbour search."""
        members = y == np.bincount(y).argmin()
        rows, rng = x[members], np.random.default_rng(0)
        search = neighbors.NearestNeighbors(n_neighbors=5, n_jobs=-1).fit(
            preprocessing.minmax_scale(x)[members]
        )
        partners = search.kneighbors(return_distance=False)[
            np.arange(len(rows)), rng.integers(5, size=len(rows))
        ]
        return np.vstack([x, rows + rng.random((len(rows), 1)) * (rows[partners] - rows)])

    peers = {
        "PrincipalComponents": lambda: pca.fit_transform(x),
        "Randomize": lambda: utils.shuffle(x, y, random_state=0),
        "StratifiedRemoveFolds -V -S 1": training_fold,
        "SMOTE": smote,
    }
    _filtered("SMOTE", data)  # This compiles the search.
    for spec, peer in peers.items():
        timing = time_call(lambda: _filtered(spec, data), budget=2, memory=True)  # noqa: B023
        yield Row(f"call: {spec.split()[0]}", timing, {"scikit-learn": time_call(peer, budget=2)})
