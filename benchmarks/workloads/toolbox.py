"""The classifiers and filters beside Weka and scikit-learn, model files, and a text classification."""

import os
import pickle
import tempfile
from pathlib import Path

import numpy as np

import wekalike
from benchmarks import generate
from benchmarks.harness import Row, Timing, ours, time_call, time_command, weka, workload
from wekalike import Attribute, Instances
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import splitOptions

CLASSIFIERS = [
    "ZeroR",
    "OneR",
    "NaiveBayes",
    "FilteredClassifier -W NaiveBayes",
    'CostSensitiveClassifier -cost-matrix "[0 1; 5 0]" -W NaiveBayes',
]
FILTERS = [
    "Center",
    "Standardize",
    "Normalize",
    "ReplaceMissingValues",
    "NominalToBinary",
    "SupervisedNominalToBinary",
    "Remove -R 1-5",
    "RemoveUseless",
    "MultiFilter -F ReplaceMissingValues -F Standardize",
    "NumericToNominal -R 1-3",
    "Discretize",
    "Discretize -F",
    "SupervisedDiscretize",
    "ClassBalancer",
    "Resample",
    "SupervisedResample -B 1",
]
TEXT_FILTERS = ["StringToNominal -R 1", "StringToWordVector -R 2"]


def texts(rows, seed):
    """Return a source out of 500, a text of about 25 Zipf words, and a class that shifts the words."""
    rng = np.random.default_rng(seed)
    letters = np.array(list("etaoinshrdlucmfwyp"))
    words = ["".join(rng.choice(letters, size)) for size in rng.integers(2, 10, 50_000)]
    words = np.array([word + rng.choice(["", ",", "."], p=[0.9, 0.05, 0.05]) for word in words], dtype=object)
    chances = 1 / (np.arange(len(words)) + 3.0)
    classes, sizes = rng.integers(0, 2, rows), rng.integers(5, 46, rows)
    drawn = rng.choice(len(words), sizes.sum(), p=chances / chances.sum())
    drawn ^= np.repeat(classes, sizes) & (rng.random(len(drawn)) < 0.3)
    bodies = map(" ".join, np.split(words[drawn], sizes.cumsum()[:-1]))
    sources = (f"source {number}" for number in rng.integers(0, 500, rows))
    attributes = [Attribute.string("@source"), Attribute.string("@text"), Attribute("@class", ["no", "yes"])]
    return Instances("texts", attributes, zip(sources, bodies, classes.tolist(), strict=True), target=2)


def _text_file(scale, seed):
    rows = int(500_000 * scale)
    return generate.cached_arff(f"texts-{rows}-{seed}", lambda: texts(rows, seed))


def _commands(name, spec, *flags):
    """Time one command line in both programs. The flags go before any "--"."""
    scheme, *options = splitOptions(from_spec(spec).spec())
    line = [scheme, *flags, *options]
    return Row(f"command: {name}", time_command(ours(*line)), {"Weka": time_command(weka(*line), repeats=2)})


@workload
def classifier_commands(scale, seed):
    path = generate.mixed_file(scale, seed)
    for spec in CLASSIFIERS:
        yield _commands(f"{spec.split()[0]} -no-cv", spec, "-t", path, "-no-cv")


@workload
def filter_commands(scale, seed):
    with tempfile.TemporaryDirectory() as folder:
        for specs, path in (
            (FILTERS, generate.mixed_file(scale, seed)),
            (TEXT_FILTERS, _text_file(scale, seed)),
        ):
            for spec in specs:
                if "ToNominal" in spec and scale > 1:  # Weka's time grows with the square of the rows.
                    continue
                yield _commands(spec, spec, "-i", path, "-o", Path(folder, "out.arff"), "-c", "last")


def _use(spec, data):
    """Train, and then predict or filter the same rows."""
    scheme = from_spec(spec)
    if scheme.role == "filter":
        scheme.setInputFormat(data)
        return wekalike.Filter.useFilter(data, scheme)
    scheme.buildClassifier(data)
    return scheme.distributionsForInstances(data)


def _as_if_read(data):
    """Return the data row by row in memory, as a file gives it and the peers get it."""
    return Instances.from_numpy(np.ascontiguousarray(data.to_numpy()), data.header.attributes, target="class")


@workload
def toolbox_calls(scale, seed):
    """Each peer gets the columns that it can take, and we get the same."""
    from sklearn import dummy, feature_extraction, feature_selection, impute, naive_bayes, pipeline, utils
    from sklearn import preprocessing as prepare

    data, text = wekalike.read(generate.mixed_file(scale, seed)), wekalike.read(_text_file(scale, seed))
    numeric, nominal = (
        _as_if_read(data.select([*data.header.inputs(k), "class"])) for k in ("numeric", "nominal")
    )
    x, codes = (np.ascontiguousarray(part.to_numpy()[:, :-1]) for part in (numeric, nominal))
    y, bodies = data.class_values().astype(int), [row.stringValue(1) for row in text]
    sources = np.array([[row.stringValue(0)] for row in text], dtype=object)

    def fit(estimator, cells, **keywords):
        return lambda: estimator.fit(cells, y, **keywords).predict_proba(cells)

    def transform(transformer, cells):
        return lambda: transformer.fit_transform(cells)

    def bins(strategy):
        return transform(prepare.KBinsDiscretizer(10, encode="ordinal", strategy=strategy, subsample=None), x)

    chain = pipeline.make_pipeline(impute.SimpleImputer(), prepare.StandardScaler())
    counter = feature_extraction.text.CountVectorizer(lowercase=False, binary=True, max_features=1000)
    peers = {
        "ZeroR": (numeric, fit(dummy.DummyClassifier(), x)),
        "NaiveBayes": (numeric, fit(naive_bayes.GaussianNB(), x)),
        "Center": (numeric, transform(prepare.StandardScaler(with_std=False), x)),
        "Standardize": (numeric, transform(prepare.StandardScaler(), x)),
        "Normalize": (numeric, transform(prepare.MinMaxScaler(), x)),
        "ReplaceMissingValues": (numeric, transform(impute.SimpleImputer(), x)),
        "NominalToBinary": (nominal, transform(prepare.OneHotEncoder(drop="if_binary"), codes)),
        "RemoveUseless": (numeric, transform(feature_selection.VarianceThreshold(), x)),
        "MultiFilter -F ReplaceMissingValues -F Standardize": (numeric, transform(chain, x)),
        "Discretize": (numeric, bins("uniform")),
        "Discretize -F": (numeric, bins("quantile")),
        "Resample": (numeric, lambda: utils.resample(x, y, random_state=0)),
        "StringToNominal -R 1": (text, transform(prepare.OrdinalEncoder(), sources)),
        "StringToWordVector -R 2": (text, transform(counter, bodies)),
    }
    for spec in [*CLASSIFIERS, *FILTERS, *TEXT_FILTERS]:
        source, peer = peers.get(spec, (data, None))
        timing = time_call(lambda: _use(spec, source), budget=2, memory=True)  # noqa: B023
        yield Row(f"call: {spec}", timing, {"scikit-learn": time_call(peer, budget=2)} if peer else {}, 1)
    timing = time_call(lambda: _use("NaiveBayes", nominal), memory=True)
    yield Row(
        "call: NaiveBayes, nominal",
        timing,
        {"scikit-learn": time_call(fit(naive_bayes.CategoricalNB(), codes))},
        1,
    )
    model, peer = from_spec("NaiveBayes"), naive_bayes.GaussianNB().fit(x[:1000], y[:1000])
    model.buildClassifier(numeric[:1000])
    timing = time_call(lambda: model.distributionForInstance(numeric[0]), repeats=200)
    yield Row(
        "call: NaiveBayes, one row",
        timing,
        {"scikit-learn": time_call(lambda: peer.predict_proba(x[:1]), 200)},
        1,
    )


@workload
def model_files(scale, seed):
    """A text model with many attributes, saved and loaded, beside the same pipeline in a pickle."""
    from sklearn import feature_extraction, naive_bayes, pipeline

    data = wekalike.read(_text_file(scale / 10, seed))
    model = from_spec('FilteredClassifier -F "StringToWordVector -R 1-2 -W 20000" -W NaiveBayes')
    model.buildClassifier(data)
    counter = feature_extraction.text.CountVectorizer(max_features=len(model.model.header))
    peer = pipeline.make_pipeline(counter, naive_bayes.BernoulliNB())
    peer.fit([row.stringValue(1) for row in data], data.class_values())
    with tempfile.TemporaryDirectory() as folder:
        path, other = Path(folder, "model"), Path(folder, "pickle")
        saving, dumping = (
            time_call(lambda: wekalike.save(model, path)),
            time_call(lambda: other.write_bytes(pickle.dumps(peer))),
        )
        note = f"{len(model.model.header):,} attributes, {path.stat().st_size / 1e6:.1f} MB"
        yield Row("save a text model", saving, {"pickle": dumping}, None, note)
        loading = time_call(lambda: wekalike.load(path))
        yield Row(
            "load a text model",
            loading,
            {"pickle": time_call(lambda: pickle.loads(other.read_bytes()))},
            None,
        )
        train, name = generate.mixed_file(scale / 100, seed), "weka.classifiers.bayes.NaiveBayes"
        timings = []
        for program in (ours, weka):
            time_command(program(name, "-t", train, "-no-cv", "-d", path), repeats=1)
            timings.append(time_command(program(name, "-l", path, "-T", train, "-p", "0")))
        yield Row("command: NaiveBayes -l -p 0", timings[0], {"Weka": timings[1]}, 1)


@workload
def reuters(scale, seed):
    name = "StringToWordVector and Logistic on ReutersCorn"
    folder = os.environ.get("REUTERS_FOLDER")
    if not folder:
        yield Row(
            name, Timing(0), note="skipped: set REUTERS_FOLDER to the folder of Weka's ReutersCorn files"
        )
        return
    train, test = (Path(folder, f"ReutersCorn-{part}.arff") for part in ("train", "test"))
    yield _commands(name, "FilteredClassifier -F StringToWordVector -W Logistic", "-t", train, "-T", test)
