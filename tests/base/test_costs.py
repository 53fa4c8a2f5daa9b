import pandas as pd
import pytest

import wekalike
from wekalike import DataError, Evaluation, Instances, OptionError
from wekalike.classifiers import CostSensitiveClassifier, FilteredClassifier

from support import REFERENCE

LOANS = REFERENCE / "faults" / "loans.csv"  # "repaid" comes first in the file, and last when sorted.
BY_SORTED_LABEL = [[0, 5], [1, 0]]


def labels():
    return wekalike.read(LOANS).classAttribute().labels


def labelled_forms():
    bad, good = labels()
    return [
        f"[{good}: 0 1; {bad}: 5 0]",
        f"{bad.upper()}: 0, 5; {good}: 1, 0",
        {good: [0, 1], bad: [5, 0]},
        {good: {bad: 1}, bad: {good: 5}},
        pd.DataFrame([[1, 0], [0, 5]], index=[good, bad], columns=[bad, good]),
    ]


@pytest.mark.parametrize("costs", labelled_forms(), ids=lambda costs: type(costs).__name__)
def test_costs_can_name_their_labels(costs, tmp_path):
    data, model = wekalike.read(LOANS), CostSensitiveClassifier(cost_matrix=costs, classifier="NaiveBayes")
    twin = CostSensitiveClassifier()
    twin.setOptions(model.getOptions())
    twin.buildClassifier(data)
    wekalike.save(twin, tmp_path / "m")
    assert wekalike.load(tmp_path / "m").costs.tolist() == BY_SORTED_LABEL
    assert Evaluation(data, costs).costs.tolist() == BY_SORTED_LABEL


@pytest.mark.parametrize("first_line", ["2 2\n", ""])
def test_a_cost_file_can_name_its_labels(first_line, tmp_path):
    bad, good = labels()
    (tmp_path / "c").write_text(f"{first_line}{good}: 0 1\n{bad}: 5 0 % dear\n")
    model = CostSensitiveClassifier(cost_file=tmp_path / "c")
    model.buildClassifier(wekalike.read(LOANS))
    assert model.costs.tolist() == BY_SORTED_LABEL


def test_costs_by_position_are_refused_where_weka_would_order_the_labels_otherwise():
    data, (bad, good) = wekalike.read(LOANS), labels()
    model = CostSensitiveClassifier(cost_matrix="[0 1; 5 0]")
    wrapped = FilteredClassifier(filter="Standardize", classifier=model)
    both_orders = rf"sorted \('{bad}', '{good}'\).*appear \('{good}', '{bad}'\).*{good}: 0.0 1.0; {bad}: 5.0"
    for attempt in (
        lambda: model.buildClassifier(data),
        lambda: wrapped.buildClassifier(data),
        lambda: Evaluation(data).crossValidateModel(model, data, 10, seed=1),
        lambda: Evaluation(data, [[0, 1], [5, 0]]),
    ):
        with pytest.raises(DataError, match=both_orders):
            attempt()


@pytest.mark.parametrize(
    "classes",
    [["a", "b"], [1, 0], [2, 1], pd.Categorical(["b", "a"], ["a", "b"])],
    ids=["same order", "0 and 1", "numbers", "declared"],
)
def test_costs_by_position_stand_where_the_order_is_in_no_doubt(classes):
    frame = pd.DataFrame({"x": [0.5, 1.5], "y": classes}).iloc[[0, 1] * 10]
    data, model = Instances.from_pandas(frame), CostSensitiveClassifier(cost_matrix="[0 1; 5 0]")
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(model, data, 10, seed=1)  # Some shuffled folds start with the other label.
    assert evaluation.confusionMatrix().tolist() == [[0, 10], [0, 10]]


def test_a_label_that_the_class_lacks_is_named():
    bad, good = labels()
    with pytest.raises(DataError, match=f"the costs name 'repayed'.*Did you mean '{good}'"):
        CostSensitiveClassifier(cost_matrix=f"[repayed: 0 1; {bad}: 5 0]").buildClassifier(
            wekalike.read(LOANS)
        )


@pytest.mark.parametrize("costs", ["[a: 0 1; 5 0]", "[a: 0 1; a: 5 0]", {"a": {"c": 1}, "b": {"a": 1}}])
def test_half_labelled_costs_are_refused(costs):
    with pytest.raises(OptionError, match="must be a square matrix"):
        CostSensitiveClassifier(cost_matrix=costs)
