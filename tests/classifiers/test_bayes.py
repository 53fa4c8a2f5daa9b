import subprocess
import sys

import numpy as np
import pytest

import wekalike
from wekalike import Attribute, DataError, Instances, TrustWarning, workflow
from wekalike.classifiers import NaiveBayes, NaiveBayesUpdateable
from wekalike.data.storage import Sparse

from regression_support import BAYES_CASES, assert_as_recorded, split, trained
from support import sample, sample_path


def run(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


@pytest.mark.parametrize(("spec", "name"), BAYES_CASES)
def test_models_and_predictions_are_wekas(spec, name):
    assert_as_recorded(spec, name)


@pytest.mark.parametrize("kernel", [False, True])
def test_a_batch_gives_the_model_of_naive_bayes(kernel):
    train, test = split("labels-1 weighted")
    plain, updateable = NaiveBayes(kernel=kernel), NaiveBayesUpdateable(kernel=kernel)
    plain.buildClassifier(train)
    updateable.buildClassifier(train)
    assert str(updateable) == str(plain)
    np.testing.assert_allclose(
        updateable.distributionsForInstances(test), plain.distributionsForInstances(test)
    )


@pytest.mark.parametrize("kernel", [False, True])
def test_updates_add_up_however_the_rows_arrive(kernel, tmp_path):
    train, test = split("labels-2 weighted")
    whole, pieces = NaiveBayesUpdateable(kernel=kernel), NaiveBayesUpdateable(kernel=kernel)
    whole.build_row_by_row(train)
    pieces.buildClassifier(train[:0])
    for row in train[:30]:
        pieces.updateClassifier(row)
    wekalike.save(pieces, tmp_path / "model")
    pieces = wekalike.load(tmp_path / "model")
    pieces.updateClassifier(train[30:])
    np.testing.assert_allclose(
        pieces.distributionsForInstances(test), whole.distributionsForInstances(test), atol=1e-9
    )


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
def test_a_refused_or_unusable_update_leaves_the_model_alone():
    iris = sample("iris")
    model = trained("NaiveBayesUpdateable", iris)
    before, rows = str(model), iris[:2].to_pandas()
    with pytest.raises(DataError, match="'petalwidth': it has an infinite value"):
        model.updateClassifier(rows.assign(petalwidth=np.inf))
    with pytest.warns(TrustWarning, match="skipped 2 rows"):
        model.updateClassifier(rows.assign(**{"class": "rose"}))
    assert str(model) == before


def test_the_command_line_trains_row_by_row_unless_told_not_to():
    command = "-m", "wekalike", "NaiveBayesUpdateable", "-t", sample_path("weather.numeric"), "-no-cv"
    assert "precision        0.01    0.01" in run(*command)
    assert "precision      1.9091  1.9091" in run(*command, "-force-batch-training")


def test_a_job_repeats_its_way_of_training():
    path = sample_path("weather.numeric")
    batch, by_row = (workflow.Job("NaiveBayesUpdateable", path, None, row_by_row=way).run() for way in (0, 1))
    assert "-force-batch-training" in batch.command() and "row_by_row" not in batch.python()
    assert "-force-batch-training" not in by_row.command() and "row_by_row=True" in by_row.python()


def test_a_precision_that_hides_an_attribute_gives_a_warning():
    with pytest.warns(TrustWarning, match="variation in 'RI'"):
        NaiveBayesUpdateable().build_row_by_row(sample("glass"))


def test_small_jobs_import_neither_scipy_nor_numba():
    for name in ("NaiveBayes", "NaiveBayesMultinomial", "SimpleLogistic"):
        imports = run("-X", "importtime", "-m", "wekalike", name, "-t", sample_path("iris"), "-no-cv")
        assert " scipy" not in imports and " numba" not in imports


def test_small_and_large_batches_get_the_same_probabilities():
    data = sample("segment-challenge")
    model = trained("NaiveBayes", data)
    large = model.distributionsForInstances(data[np.tile(np.arange(len(data)), 4)])
    np.testing.assert_allclose(model.distributionsForInstances(data[:100]), large[:100], atol=1e-9)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_multinomial_counts_that_are_missing_negative_or_infinite(is_sparse):
    def counts(*rows):
        data = Instances("t", [Attribute("a"), Attribute("y", "pq"), Attribute("b")], rows, target="y")
        return data.derive(store=Sparse(data.store.csr())) if is_sparse else data

    model = trained("NaiveBayesMultinomial", counts([3, 0, 1], [0, 1, 2]))
    gappy, zero = model.distributionsForInstances(counts([1, None, None], [1, 0, 0]))
    np.testing.assert_allclose([gappy, zero], [[8 / 11, 3 / 11]] * 2)
    assert [row[:2] for row in model.exhibits()[0].rows] == [("p", "a"), ("q", "b")]
    with pytest.raises(DataError, match="'b' has the value -2"):
        trained("NaiveBayesMultinomial", counts([3, 0, 1], [0, 1, -2]))
    with pytest.raises(DataError, match="'b': it has an infinite value"):
        trained("NaiveBayesMultinomial", counts([3, 0, 1], [0, 1, np.inf]))
