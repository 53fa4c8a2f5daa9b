"""RandomForest beside scikit-learn's and YDF's, and its command beside Weka's.

Every forest has full trees that split by entropy or squared error, among 1 + log2(attributes) attributes.
"""

import numpy as np
from scipy import sparse

import wekalike
from benchmarks import generate
from benchmarks.harness import DATASETS, Row, ours, time_call, time_command, weka, workload
from wekalike import Attribute, Instances
from wekalike.classifiers import RandomForest, REPTree
from wekalike.runtime.parallel.threads import cores

# All three take time in proportion to the number of trees, so a few trees measure a large forest.
TREES = 10
TEST_ROWS = 5000


def curved(rows, seed, classes=2, missing=0.0):
    """Return 30 awkward columns, and a noisy class with a curved boundary. 0 ``classes`` is numeric."""
    rng, data = np.random.default_rng(seed), generate.table(rows, 30, seed=seed)
    cells = data.to_numpy().copy()
    z = (cells[:, :-1] - cells[:, :-1].mean(axis=0)) / cells[:, :-1].std(axis=0)
    score = z[:, 1] * z[:, 2] + np.sin(2 * z[:, 3]) + z @ rng.standard_normal(30) / 4
    score += rng.standard_normal(rows) / 2
    cells[:, -1] = (
        np.digitize(score, np.quantile(score, np.arange(1, classes) / classes)) if classes else score
    )
    cells[:, :-1][rng.random((rows, 30)) < missing] = np.nan
    target = Attribute("class", [f"c{k}" for k in range(classes)]) if classes else Attribute("class")
    return Instances.from_numpy(cells, [*data.header.attributes[:-1], target], target="class")


def letters(rows, seed):
    """Return 16 columns of whole numbers from 0 to 15, scattered around the centres of 26 classes."""
    rng = np.random.default_rng(seed)
    classes = rng.integers(0, 26, rows)
    cells = (rng.normal(7.5, 2, (26, 16))[classes] + rng.normal(0, 2, (rows, 16))).round().clip(0, 15)
    attributes = [*(Attribute(f"x{j}") for j in range(16)), Attribute("class", [f"c{k}" for k in range(26)])]
    return Instances.from_numpy(np.column_stack([cells, classes]), attributes, target="class")


def densely(data):
    return Instances.from_numpy(data.to_numpy(), data.header.attributes, target="class")


SHAPES = {
    "26 classes": letters,
    "mostly zeros": lambda rows, seed: densely(generate.words(rows, 100, 10, seed=seed)),
    "sparse words": lambda rows, seed: generate.words(rows, 2000, 30, seed=seed),
    "nominal": lambda rows, seed: generate.table(rows, 0, (2, 3, 4, 5, 8, 12) * 4, seed=seed),
    "30% missing": lambda rows, seed: curved(rows, seed, missing=0.3),
    "numeric class": lambda rows, seed: curved(rows, seed, classes=0),
}


def _matrix(data):
    """Return the inputs as scikit-learn likes them best. Labels become their positions."""
    if data.is_sparse:
        return sparse.csc_array(data.store.csr()[:, :-1], dtype=np.float32)
    return np.asfortranarray(data.to_numpy()[:, :-1], dtype=np.float32)


def _scikit_learn(train, test, features):
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    options = {"n_estimators": TREES, "max_features": features, "n_jobs": cores(), "random_state": 1}
    is_nominal = train.classAttribute().isNominal()
    forest = (
        RandomForestClassifier(criterion="entropy", **options)
        if is_nominal
        else RandomForestRegressor(**options)
    )
    inputs, classes = _matrix(train), train.class_values()
    return time_call(lambda: forest.fit(inputs, classes), repeats=1), forest.predict(_matrix(test))


def _ydf(train, test, features):
    import ydf

    ydf.verbose(0)
    labels = train.classAttribute().labels
    learner = ydf.RandomForestLearner(
        label="class",
        task=ydf.Task.CLASSIFICATION if labels else ydf.Task.REGRESSION,
        num_trees=TREES,
        num_candidate_attributes=features,
        max_depth=-1,
        min_examples=1,
        winner_take_all=False,
        compute_oob_performances=False,
        num_threads=cores(),
    )
    frames = [data.to_pandas() for data in (train, test)]
    frames = [frame.astype(dict.fromkeys(frame.select_dtypes("category"), str)) for frame in frames]
    timing = time_call(lambda: learner.train(frames[0]), repeats=1)
    if not labels:
        return timing, timing.result.predict(frames[1])
    return timing, np.array([labels.index(label) for label in timing.result.predict_class(frames[1])])


def _forest_row(name, data, target):
    train, test = data[:-TEST_ROWS], data[-TEST_ROWS:]
    forest = RandomForest(iterations=TREES)
    forest.buildClassifier(train[:200])  # This compiles or loads the kernels.
    own = time_call(lambda: forest.buildClassifier(train), repeats=3, budget=2)
    features = (len(data.header) - 1).bit_length()
    peers = {"scikit-learn": _scikit_learn(train, test, features)}
    if not data.is_sparse:
        peers["YDF"] = _ydf(train, test, features)
    predictions = {"wekalike": forest.decide(forest.distributionsForInstances(test))}
    predictions |= {peer: predicted for peer, (_, predicted) in peers.items()}
    actual, is_nominal = test.class_values(), data.classAttribute().isNominal()
    errors = (
        f"{who} {np.mean(found != actual) if is_nominal else np.std(found - actual):.3f}"
        for who, found in predictions.items()
    )
    timings = {peer: timing for peer, (timing, _) in peers.items()}
    title = f"RandomForest, {TREES} trees, {name}, {len(train):,} × {len(data.header) - 1}"
    return Row(title, own, timings, target, f"test error: {', '.join(errors)}")


@workload
def forest(scale, seed):
    yield _forest_row("numbers", curved(round(100_000 * scale) + TEST_ROWS, seed), 2)


@workload
def forest_shapes(scale, seed):
    for name, make in SHAPES.items():
        yield _forest_row(name, make(round(50_000 * scale) + TEST_ROWS, seed), 2)


@workload
def rep_tree(scale, seed):
    from sklearn.tree import DecisionTreeClassifier

    data, tree = curved(round(50_000 * scale), seed), REPTree()
    tree.buildClassifier(data[:200])
    grown_on = data[: len(data) * 2 // 3]
    inputs, peer = _matrix(grown_on), DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
    yield Row(
        f"REPTree, {len(data):,} × 30",
        time_call(lambda: tree.buildClassifier(data), repeats=3),
        {"scikit-learn": time_call(lambda: peer.fit(inputs, grown_on.class_values()), repeats=1)},
        note="scikit-learn grows on as many rows, and does not prune",
    )


@workload
def forest_command(scale, seed):
    path = DATASETS / "credit-g.arff"
    RandomForest(iterations=1).buildClassifier(wekalike.read(path))
    own = time_command(ours("RandomForest", "-t", path), repeats=3)
    peer = time_command(weka("weka.classifiers.trees.RandomForest", "-t", path, "-num-slots", 0), repeats=2)
    yield Row("RandomForest command, 10 folds of credit-g", own, {"Weka": peer})
