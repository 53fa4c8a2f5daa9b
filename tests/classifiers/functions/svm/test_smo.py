import dataclasses
import re
from contextlib import contextmanager

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import wekalike
from wekalike import Attribute, Evaluation, Instances, TrustWarning
from wekalike.base.exhibits import facts_in
from wekalike.base.records import RecordError
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import splitOptions
from wekalike.classifiers import SMO, SklearnEstimator
from wekalike.classifiers.functions.svm import row_cache, training
from wekalike.data.storage import Sparse
from wekalike.runtime import progress
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.parallel import threads

from neighbour_support import SMO_CASES, SMO_OPTIONS, generated, kernel, record, recorded, split
from support import needs_weka, sample, sample_path
from toolbox_support import built

RBF = "RBFKernel -G 0.5"


def without_counts(text):
    return re.sub(r"Number of kernel evaluations: .*", "", text)


def numbers(rows, columns, classes=2, seed=0, zeros=0.0):
    """Return weighted rows whose classes overlap, across a curved boundary."""
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(rows, columns)) * (rng.random((rows, columns)) >= zeros)
    score = cells @ rng.normal(size=columns) + cells[:, 0] ** 2 + rng.normal(size=rows) / 2
    labels = np.digitize(score, np.quantile(score, np.arange(1, classes) / classes))
    attributes = [*(Attribute(f"x{at}") for at in range(columns)), Attribute("y", "abcd"[:classes])]
    weights = rng.integers(1, 5, rows) / 2
    return Instances.from_numpy(np.column_stack([cells, labels]), attributes, target="y", weights=weights)


@pytest.fixture
def decomposing(monkeypatch):
    """Treat a few hundred rows as large data."""
    monkeypatch.setattr(training, "_MOST_WHOLE_ROWS", 100)
    monkeypatch.setattr(training, "_WORKING_ROWS", 32)
    monkeypatch.setattr(row_cache, "CACHE_BYTES", 30_000)


def assert_predicts_as_weka(spec, name, run):
    train, test = split(spec, name)
    ours = built(from_spec(spec), train).distributionsForInstances(test)
    # On this data Weka stops short of the optimum, which shows in its probabilities but not in its votes.
    stops_short = name == "mixed" and "-M" in spec
    np.testing.assert_allclose(ours, run[2], atol=0.03 if stops_short else 1e-5)


@pytest.mark.parametrize(("spec", "name"), SMO_CASES)
def test_it_predicts_as_weka(spec, name):
    assert_predicts_as_weka(spec, name, recorded()[f"{name}: {spec}"])


@needs_weka
def test_it_predicts_as_a_live_weka_given_our_own_options():
    spec = SMO(kernel=RBF, c=3, scaling=1, calibrate=True, tolerance=1e-7).spec()
    assert_predicts_as_weka(spec, "mixed-live", *record([(spec, "mixed-live")]).values())


@pytest.mark.parametrize(
    ("options", "name"),
    [
        *((SMO_OPTIONS[at], "weather.numeric") for at in (0, 1, 3, 4, 5, 6)),
        *((SMO_OPTIONS[at], "iris") for at in (0, 1, 4)),
        (SMO_OPTIONS[0], "labor"),
        (SMO_OPTIONS[7], "mixed"),
    ],
)
def test_it_prints_as_weka(options, name):
    spec = f"weka.classifiers.functions.SMO -L 1e-7 {options}".strip()
    model = built(from_spec(spec), split(spec, name)[0])
    assert without_counts(str(model)) == without_counts(recorded()[f"{name}: {spec}"][1])


def test_the_options_are_wekas():
    for spec, name in SMO_CASES:
        assert from_spec(spec).getOptions() == splitOptions(recorded()[f"{name}: {spec}"][0])


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("PolyKernel", {"kernel": "linear"}),
        (RBF, {"gamma": 0.5}),
        ("PolyKernel -E 2 -L", {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}),
    ],
)
def test_it_reaches_the_optimum_of_libsvm(request, is_large, ours, theirs):
    if is_large:
        request.getfixturevalue("decomposing")
    data = numbers(240, 4, classes=3)
    model = built(SMO(kernel=ours, c=0.5, scaling=2, tolerance=1e-8), data)
    cells = data.to_numpy()[:, :-1]
    peer = SVC(C=0.5, tol=1e-8, decision_function_shape="ovo", **theirs)
    peer.fit(cells, data.class_values(), data.weights)
    # LIBSVM caches its kernel in single precision, and is positive for the first class.
    np.testing.assert_allclose(model.learned.outputs(data.store), -peer.decision_function(cells), atol=1e-3)


@pytest.mark.parametrize(
    "options", ["", "-N 1", kernel(RBF), "-N 1 " + kernel("NormalizedPolyKernel -E 2 -L")]
)
def test_mostly_empty_rows_give_the_dense_result(decomposing, options):
    dense = numbers(200, 60, zeros=0.95)
    sparse = dense.derive(store=Sparse(dense.store.csr()))
    models = [built(from_spec(f"SMO -L 1e-9 {options}"), data).learned for data in (dense, sparse)]
    expected = models[0].outputs(dense.store)
    for model, data in ((models[0], sparse), (models[1], sparse), (models[1], dense)):
        np.testing.assert_allclose(model.outputs(data.store), expected, atol=1e-6)


def test_a_large_offset_costs_no_digits():
    data = numbers(100, 3)
    shifted = data.copy()
    shifted.store.matrix[:, 0] += 1e8
    outputs = [
        built(SMO(kernel=RBF, scaling=2, tolerance=1e-8), each).learned.outputs(each.store)
        for each in (data, shifted)
    ]
    np.testing.assert_allclose(*outputs, atol=1e-6)


def test_the_model_does_not_depend_on_the_threads(decomposing):
    data, texts = numbers(300, 4, classes=3), []
    for count in (1, 2):
        with threads.limited(count):
            texts.append(str(built(SMO(kernel=RBF), data)))
    assert texts[0] == texts[1]


def test_pairs_with_one_class_or_none_vote_as_in_weka():
    attributes = [Attribute("x"), Attribute("y", "abcd")]
    data = Instances("d", attributes, [[1, "b"], [2, "b"], [5, "c"], [6, "c"]], target="y")
    model = built(SMO(), data)
    assert model.distributionForInstance(data[0]).tolist() == [0, 0.6, 0.4, 0]
    assert "Classifier for classes: a, d\n\nBinarySMO: No model built yet.\n" in str(model)
    calibrated = built(SMO(calibrate=True), data).distributionForInstance(data[0])
    np.testing.assert_allclose(calibrated, [0, 0.998, 0.002, 0], atol=1e-4)


@pytest.mark.parametrize("scaling", [0, 1, 2])
def test_an_unseen_label_gets_the_average_effect_and_a_gap_the_commonest(scaling):
    def table(labels, rows):
        return Instances("d", [Attribute("n", labels), Attribute("y", "ab")], rows, target="y")

    data = table("pqr", [["p", "b"]] * 4 + [["q", "a"]] * 3 + [["r", "a"]] * 3)
    model = built(SMO(scaling=scaling), data)
    with pytest.warns(TrustWarning):
        test = model.matched(table("pz", [["p", None], [None, None], ["z", None]]))
    commonest, gap, unseen = model.learned.outputs(test.store)[:, 0]
    assert gap == commonest > 0
    assert unseen == pytest.approx(model.learned.outputs(data.store).mean())


def test_a_row_of_weight_0_counts_for_nothing():
    data = numbers(60, 3)
    data.store.matrix[0, 0], data.weights[0] = 50, 0
    assert str(built(SMO(), data)) == str(built(SMO(), data[1:]))


def test_progress_adds_up_and_an_interrupt_gets_through(decomposing):
    amounts = []

    @contextmanager
    def display(description, total):
        def advance(amount):
            amounts.append(amount)
            if len(amounts) == stop_at:
                raise KeyboardInterrupt

        yield advance

    model, stop_at = SMO(kernel=RBF), None
    with progress.showing(display):
        model.buildClassifier(numbers(300, 4))
        assert len(amounts) > 5 and min(amounts) >= 0 and sum(amounts) == pytest.approx(1)
        stop_at = len(amounts) + 3
        with pytest.raises(KeyboardInterrupt):
            model.buildClassifier(numbers(300, 4))
    assert model.header is None


def test_stopping_short_is_a_warning(monkeypatch):
    monkeypatch.setattr(training, "_STEPS_PER_CALL", 10)
    monkeypatch.setattr(training, "_MOST_STEPS", 20)
    with pytest.warns(TrustWarning, match="could not reach its optimum"):
        built(SMO(scaling=2), sample("diabetes"))


@pytest.mark.parametrize("rows", [40, 150])
@pytest.mark.parametrize("options", [kernel("PolyKernel -E 400"), kernel("PolyKernel -E 0.5")])
def test_a_kernel_that_is_no_number_is_refused(decomposing, options, rows):
    with pytest.raises(DataError, match="PolyKernel overflows, or takes a fractional power"):
        built(from_spec(f"SMO -N 2 {options}"), numbers(rows, 6))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-K StringKernel", "must be PolyKernel, NormalizedPolyKernel, RBFKernel or Puk"),
        ('-K "RBFKernel -E 2"', "RBFKernel has no option '-E'"),
        ("-C 0", "above 0"),
        ("-N 3", "at most 2"),
        ("-M -V 1", "-V"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        built(from_spec(f"SMO {options}"), sample("iris"))


def test_a_saved_model_holds_training_rows_only_if_its_kernel_needs_them(tmp_path):
    data = generated("mixed")
    for options, holds_rows in (("-M", False), (f"-M -V 3 -calibrator NaiveBayes {kernel(RBF)}", True)):
        model = built(from_spec(f"SMO {options}"), data)
        wekalike.save(model, tmp_path / "m")
        loaded = wekalike.load(tmp_path / "m")
        assert (loaded.distributionsForInstances(data) == model.distributionsForInstances(data)).all()
        assert str(loaded) == str(model)
        assert ("support_vectors" in facts_in(loaded.exhibits())) == holds_rows


def test_a_damaged_record_is_refused():
    model = built(SMO(kernel=RBF), sample("iris"))
    support = model.learned.terms
    for damage in (
        {"intercepts": np.zeros(2)},
        {"terms": np.zeros((3, 5))},
        {"terms": dataclasses.replace(support, places=support.places + 50)},
        {"calibrators": (None,)},
    ):
        with pytest.raises(RecordError):
            dataclasses.replace(model.learned, **damage).check(model.header)


def test_cross_validation_counts_what_weka_counts():
    data = sample("diabetes")
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(SMO(), data, 10, seed=1)
    assert evaluation.correct() == 594


def test_an_experiment_scores_as_cross_validation_does(tmp_path):
    wekalike.Experiment([sample_path("vote")], ["SMO", "IBk"], runs=1).run(tmp_path)
    results = wekalike.read(tmp_path / "results.arff").to_pandas()
    assert sorted(results.groupby("Key_Scheme", observed=True)["Number_correct"].sum()) == [402, 418]


def test_scikit_learn_tunes_gamma_and_k():
    data = sample("iris")
    cells, classes = data.to_numpy()[:, :-1], data.class_values()
    grid = {"kernel__gamma": [1e4, 2.0]}
    assert GridSearchCV(SklearnEstimator("SMO -K RBFKernel"), grid, cv=3).fit(cells, classes).best_index_ == 1
    assert GridSearchCV(SklearnEstimator("IBk"), {"k": [100, 5]}, cv=3).fit(cells, classes).best_index_ == 1
