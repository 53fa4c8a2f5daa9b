"""J48 and PART give Weka's models, and keep working where Weka does not."""

import _thread
import contextlib
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wekalike
from wekalike import Attribute, Evaluation, Instances
from wekalike.base.scheme import from_spec
from wekalike.classifiers import J48, PART
from wekalike.data.storage import Sparse
from wekalike.runtime import progress
from wekalike.runtime.errors import CapabilityError, OptionError
from wekalike.runtime.parallel import threads

import c45_support
from c45_support import CASES, data_named, fold_probabilities, messy, recorded
from support import needs_weka, run_weka, sample, sample_path
from tables import as_sparse, tables
from toolbox_support import built

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
both = pytest.mark.parametrize("learner", [J48, PART])


def assert_as_in_weka(spec, data, run):
    options, text, probabilities = run
    model = built(from_spec(spec), data)
    assert str(model) == text
    assert " ".join(model.getOptions()) == options
    np.testing.assert_allclose(fold_probabilities(model, data), probabilities, rtol=0, atol=1e-9)


@pytest.mark.parametrize(("spec", "name"), CASES)
def test_model_options_and_probabilities(spec, name):
    data = data_named(name)
    for stored in (data, as_sparse(data)):
        assert_as_in_weka(spec, stored, recorded()[f"{name}: {spec}"])


@needs_weka
def test_beside_weka_on_data_that_is_not_recorded():
    cases = [(spec, f"messy-{seed}") for spec in (c45_support.J48, c45_support.PART) for seed in (10, 11)]
    runs = c45_support.record(cases)
    for spec, name in cases:
        assert_as_in_weka(spec, data_named(name), runs[f"{name}: {spec}"])


@needs_weka
def test_graph_is_wekas():
    printed = run_weka(c45_support.J48, "-t", sample_path("labor"), "-g")
    assert built(J48(), sample("labor")).graph().strip() == printed.strip()


@pytest.mark.parametrize(("learner", "percent"), [(J48, 66.8224), (PART, 68.2243)])
def test_cross_validation_of_glass(learner, percent):
    data = sample("glass")
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(learner(), data, 10, seed=1)
    assert round(evaluation.pctCorrect(), 4) == percent


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    tables(min_rows=3), st.sampled_from(["J48", "PART"]), st.sampled_from(["", "-U -J -M 1", "-B -M 0", "-R"])
)
def test_any_table_gives_a_sound_model_however_it_is_stored(data, name, flags):
    model = built(from_spec(f"{name} {flags}"), data)
    model.learned.check(model.header)
    np.testing.assert_allclose(model.distributionsForInstances(data).sum(axis=1), 1, atol=1e-5)
    assert str(built(model.makeCopy(), as_sparse(data))) == str(model)


@both
def test_sparse_data_whose_background_is_not_zero(learner):
    data = sample("labor")
    shifted = data.to_numpy() - 1
    stored = Instances.from_numpy(shifted, [Attribute(name) for name in data.header.names]).store.csr()
    stored.data += 1
    sparse = data.derive(store=Sparse(stored, np.ones(len(data.header))))
    assert str(built(learner(), sparse)) == str(built(learner(), data))


def column_data(values, classes):
    return Instances.from_numpy(
        np.column_stack([values, classes]), [Attribute("x"), Attribute("c", "ab")], target=1
    )


@both
@pytest.mark.parametrize("unit", [1e-4, 1e-6, 1e-200])
def test_tiny_units_give_the_same_model(learner, unit):
    data = sample("iris")
    cells = data.to_numpy() * [unit, unit, unit, unit, 1]
    tiny = Instances.from_numpy(cells, data.header.attributes, target="class")
    model, expected = built(learner(), tiny), built(learner(), data)
    np.testing.assert_array_equal(
        model.distributionsForInstances(tiny), expected.distributionsForInstances(data)
    )
    assert float(re.search(r"<= (\S+):", str(model))[1]) == pytest.approx(0.6 * unit, abs=0)


def test_rounding_noise_is_not_a_tiny_unit():
    data = column_data([0.3] * 10 + [0.1 + 0.2] * 10, [0] * 10 + [1] * 10)
    assert built(J48(), data).measureTreeSize() == 1


@pytest.mark.parametrize("values", [(-np.inf, np.inf), (1, np.inf), (1e308, 1.7e308), (-1.7e308, -1e308)])
def test_a_cut_between_extreme_values(values):
    data = column_data(np.repeat(values, 10), np.repeat([0, 1], 10))
    model = built(J48(actual_thresholds=False), data)
    np.testing.assert_array_equal(model.distributionsForInstances(data)[:, 1], data.class_values())


@both
def test_weights_that_are_shares_count_as_rows(learner):
    data = sample("iris")
    shares = data.derive(weights=np.full(len(data), 1 / len(data)))
    assert str(built(learner(), shares)) == str(built(learner(), data))


def test_a_tree_5000_levels_deep(tmp_path):
    classes = np.arange(5100) % 2
    data = column_data(np.arange(len(classes)), classes)
    data.weights = np.full(len(data), 30.0)  # Heavy enough for a side of one row, and to survive pruning.
    model = built(J48(mdl_correction=False), data)
    wekalike.save(model, tmp_path / "deep.model")
    loaded = wekalike.load(tmp_path / "deep.model")
    assert max(visit.depth for visit in loaded.trees.walk()) >= 5000
    assert str(loaded).count("\n") > 10_000
    np.testing.assert_array_equal(
        loaded.distributionsForInstances(data[:5000]).argmax(axis=1), classes[:5000]
    )


@pytest.mark.parametrize(
    "spec",
    ["J48 -U -S", "J48 -U -R", "J48 -U -C 0.1", "J48 -R -C 0.1", "J48 -N 5", "PART -Q 2", "PART -U -R"],
)
def test_an_option_without_effect_is_refused(spec):
    with pytest.raises(OptionError, match="would have no effect"):
        built(from_spec(spec), sample("iris"))


def test_too_few_rows_to_hold_some_out():
    with pytest.raises(CapabilityError, match="Lower -N"):
        built(J48(reduced_error_pruning=True, folds=20), sample("weather.nominal"))


def test_the_text_is_that_of_the_options_in_training():
    model = built(J48(), sample("iris"))
    text = str(model)
    model.setOptions("-U -B")
    assert str(model) == text


@pytest.mark.parametrize("seed", [0, 1])
def test_the_tree_does_not_depend_on_the_cores(seed):
    data, texts = messy(seed, rows=24_000), set()
    data.deleteAttributeAt("n12000")
    for count in (1, 2, 5):
        with threads.limited(count):
            texts.add(str(built(J48(), data)))
    assert len(texts) == 1


@both
def test_long_work_reports_all_its_progress(learner):
    done = {}

    @contextlib.contextmanager
    def display(description, total):
        amounts = []
        yield amounts.append
        done[description] = sum(amounts) / total

    with progress.showing(display), threads.limited(1):
        built(learner(), messy(0, rows=3000))
    assert done
    assert done == pytest.approx(dict.fromkeys(done, 1))


@both
def test_ctrl_c_leaves_no_model(learner):
    model = learner()
    interrupting = lambda description, total: contextlib.nullcontext(lambda amount: _thread.interrupt_main())  # noqa: E731
    with progress.showing(interrupting), pytest.raises(KeyboardInterrupt):
        model.buildClassifier(messy(0, rows=3000))
    assert model.header is None


def test_experiments_record_the_size_of_each_model():
    experiment = wekalike.Experiment([sample("iris")], ["J48", "PART", "ZeroR"], runs=1, folds=2)
    sizes = experiment.run().groupby("Key_Scheme", observed=True, sort=False)
    counts = sizes[["measureTreeSize", "measureNumLeaves", "measureNumRules"]].count()
    assert counts.to_numpy().tolist() == [[2, 2, 2], [0, 0, 2], [0, 0, 0]]
