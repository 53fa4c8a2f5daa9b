import shutil

import numpy as np
import pytest

import wekalike
from wekalike import Evaluation, Experiment, OptionError, WekalikeError
from wekalike.base.scheme import from_spec
from wekalike.classifiers import CVParameterSelection, FilteredClassifier, NaiveBayes

from command_support import command, succeeds
from forest_support import built
from support import sample, sample_path

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")


def tuned(name="diabetes", **options):
    model = CVParameterSelection(folds=2, **options)
    model.buildClassifier(sample(name))
    return model


@pytest.mark.parametrize(
    ("classifier", "grid", "values"),
    [
        ("Logistic", {"ridge": "log(0.01, 100, 5)"}, [0.01, 0.1, 1, 10, 100]),
        ("Logistic", {"ridge": np.array([0.5, 2])}, [0.5, 2]),
        ("Logistic", "ridge = linear(0.1,0.3,3)", [0.1, 0.2, 0.3]),
        ("OneR", {"min_bucket_size": "log(1,4,5)"}, [1, 2, 3, 4]),
        ("OneR", "B=1,6", [1, 6]),
        ("AdaBoostM1", {"resample": [False, True]}, ["False", "True"]),
        ("Bagging -I 2 -W Logistic", {"classifier.ridge": "1,9"}, [1, 9]),
        ("Bagging -I 2", {"classifier": ["ZeroR", "OneR -B 3"]}, ["ZeroR", "OneR -B 3"]),
        ("SMO -K RBFKernel", {"kernel.gamma": [0.1, 1]}, [0.1, 1]),
        ("sklearn.tree.DecisionTreeClassifier", {"max_depth": "linear(1,3,3)"}, [1, 2, 3]),
        (FilteredClassifier(filter="Remove"), {"filter.attributes": ["1,2", "3"]}, ["1,2", "3"]),
    ],
)
def test_the_values_of_a_grid(classifier, grid, values):
    model = tuned("iris", classifier=classifier, grid=grid)
    assert model.scores().iloc[:, 0].tolist() == values
    assert from_spec(model.spec()).grid == model.grid


def test_a_range_keeps_its_last_value():
    values = tuned("iris", classifier="Logistic", ranges=["R 0 1 10"]).scores()["ridge"]
    np.testing.assert_allclose(values, np.linspace(0, 1, 10))


@pytest.mark.parametrize(
    ("metric", "figure", "best"),
    [
        ("rmse", Evaluation.rootMeanSquaredError, np.argmin),
        ("F_measure:tested_positive", lambda evaluation: evaluation.fMeasure(1), np.nanargmax),
    ],
)
def test_each_score_is_that_of_a_cross_validation(metric, figure, best):
    data, ridges, expected = sample("diabetes"), [1000, 0.1, 50], []
    for ridge in ridges:
        evaluation = Evaluation(data)
        evaluation.crossValidateModel(from_spec(f"Logistic -R {ridge}"), data, 2)
        expected.append(figure(evaluation))
    model = tuned(classifier="Logistic", grid={"ridge": ridges}, metric=metric)
    np.testing.assert_allclose(model.scores().iloc[:, 1], expected, rtol=1e-5)
    assert model.unwrapped().ridge == ridges[best(expected)]
    with pytest.raises(OptionError, match="chosen on the same rows"):
        model.inference()


def test_a_tuned_threshold_is_kept(tmp_path):
    grid, data = {"threshold": [0.99, 0.4]}, sample("diabetes")
    model = tuned(classifier="GradientDescentLogistic", grid=grid)
    wekalike.save(model, tmp_path / "model")
    plain = built("GradientDescentLogistic -threshold 0.4", data)
    for each in (model, wekalike.load(tmp_path / "model")):
        assert each.threshold == 0.4
        chosen = each.decide(each.distributionsForInstances(data))
        assert (chosen == plain.decide(plain.distributionsForInstances(data))).all()


def test_tuning_never_sees_a_test_row():
    seen = []

    class Watching(NaiveBayes):
        def distributionsForInstances(self, data):
            seen.append(set(data.attributeToDoubleArray(0)))
            return super().distributionsForInstances(data)

    data = sample("iris")
    data = data.with_cells(data.header, {0: np.arange(150.0)})
    flag = next(name for name, option in NaiveBayes.declared.items() if option.flag == "-K")
    model = CVParameterSelection(classifier=Watching(), grid={flag: [False, True]}, folds=3)
    Evaluation(data).evaluate_split(model, data)
    *inner, test = seen
    assert len(inner) == 6
    assert set.union(*inner) == set(range(150)) - test


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-P 'Z 1 2 2'", "no such flag"),
        ("-P 'B 3 1 2'", "lowest and highest"),
        ("-P 'B 1 2 3'", "whole number"),
        ("-P 'B 1 2 2' -grid min_bucket_size=1", "twice"),
        ("-grid min_bucket=1,2", "min_bucket_size"),
        ("-grid min_bucket_size", "name and values"),
        ("-grid 'min_bucket_size=log(0,9,3)'", "name and values"),
        ("-grid 'min_bucket_size=linear(1,9,1e9)'", "at most 10,000"),
        ("-grid min_bucket_size=1 -metric acuracy", "there is no metric"),
        ("-grid min_bucket_size=1 -metric F_measure:rose", "no label 'rose'"),
        ("-grid min_bucket_size=1 -metric Correlation_coefficient", "does not suit"),
    ],
)
def test_a_bad_grid_is_refused(flags, message):
    status, _, error = command(f"CVParameterSelection -t {sample_path('iris')} {flags} -W OneR")
    assert status != 0
    assert message in error


def test_an_experiment_records_what_each_fold_chose(tmp_path):
    inner = "CVParameterSelection -X 2 -grid ridge=1e6,1 -metric rmse -W Logistic"
    schemes = ["ZeroR", f"FilteredClassifier -F Normalize -W {inner.replace(' ', ' -- ', 1)}"]
    for _ in range(2):  # The second run reads the stored folds.
        results = Experiment([sample_path("iris")], schemes, folds=3, runs=1).run(tmp_path / "results")
        assert results["Tuned_options"].isna().tolist() == [True] * 3 + [False] * 3
        assert set(results["Tuned_options"].dropna()) == {"ridge=1"}
    lines = succeeds(f"compare {tmp_path / 'results'}").out.splitlines()
    assert lines[lines.index("Chosen by tuning:") + 2].split()[-2:] == ["ridge=1", "3"]


def test_costs_are_found_by_the_name_of_the_relation(tmp_path):
    data, costs = sample("credit-g"), tmp_path / "german_credit.cost"
    spec = f"CostSensitiveClassifier -N {tmp_path} -W NaiveBayes"
    with pytest.raises(WekalikeError, match=r"german_credit\.cost"):
        built(spec, data)
    correct = []
    for cost in (5, 50):
        costs.write_text(f"2 2\n0 1\n{cost} 0\n")
        assert built(spec, data).costs.tolist() == [[0, 1], [cost, 0]]
        results = Experiment([sample_path("credit-g")], [spec], folds=2, runs=1).run(tmp_path / "results")
        correct.append(results["Percent_correct"].mean())
    assert correct[1] < correct[0]  # The folds of the first costs were not used again.
    shutil.copy(costs, tmp_path / "copy")
    assert command(f"{spec} -t {sample_path('credit-g')} -d {costs}")[0] != 0
    assert costs.read_text() == (tmp_path / "copy").read_text()
