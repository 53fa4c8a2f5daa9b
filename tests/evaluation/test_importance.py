import json

import numpy as np
import pytest

import wekalike
from wekalike import Attribute, DataError, Instances, OptionError, Random, permutation_importance, workflow
from wekalike.base.scheme import from_spec
from wekalike.data.storage import Sparse

from command_support import command, succeeds
from support import sample, sample_path


def signal_and_noise(rows, seed, labels="ab"):
    cells = np.random.default_rng(seed).standard_normal((rows, 3))
    cells[:, 2] = cells[:, 1] > 0 if labels else 3 * cells[:, 1]
    return Instances.from_numpy(
        cells, [Attribute("noise"), Attribute("signal"), Attribute("y", labels)], target="y"
    )


def trained(spec, data):
    model = from_spec(spec)
    with wekalike.runtime.trust.collecting():
        model.buildClassifier(data)
    return model


def test_the_figures_are_those_of_shuffling_by_hand():
    data = sample("diabetes")
    model, test = trained("NaiveBayes", data[:500]), data[500:]
    before = test.to_numpy().copy()

    def area(rows):
        evaluation = wekalike.Evaluation(rows)
        evaluation.evaluateModel(model, rows)
        return evaluation.areaUnderPRC(1)

    random, plas = Random(7), test.attributeToDoubleArray("plas")
    shuffled = [test.with_cells(test.header, {1: plas[random.permutation(len(test))]}) for _ in range(3)]
    losses = [area(test) - area(rows) for rows in shuffled]
    for rows in (test, test.to_pandas(), test.derive(store=Sparse(test.store.csr()))):
        table = permutation_importance(model, rows, "Area_under_PRC:tested_positive", repeats=3, seed=7)
        assert table.iloc[0].tolist() == [
            "plas",
            pytest.approx(np.mean(losses)),
            pytest.approx(np.std(losses)),
        ]
        assert table.attrs["baseline"] == pytest.approx(area(test))
    assert (test.to_numpy() == before).all()


@pytest.mark.parametrize(
    ("spec", "labels"), [("DecisionStump", "ab"), ("DecisionStump", None), ("OneR", "ab")]
)
def test_an_unused_attribute_scores_zero_and_a_used_one_more(spec, labels):
    model = trained(spec, signal_and_noise(200, 0, labels))
    table = permutation_importance(model, signal_and_noise(200, 1, labels))
    assert table["attribute"].tolist() == ["signal", "noise"]
    assert table["importance"][0] > 1
    assert table["importance"][1] == 0


def test_leaving_one_out_still_shuffles():
    with wekalike.runtime.trust.collecting():
        result = workflow.train(
            "OneR", signal_and_noise(30, 0), workflow.CrossValidation("loo", keep_models=True)
        )
    assert result.importance(repeats=2).means[0] > 20


def test_rows_that_are_not_held_out_or_have_no_class_are_refused():
    data = sample("iris")
    with pytest.raises(OptionError, match="held-out"):
        workflow.train("OneR", data, None).importance()
    with pytest.raises(OptionError, match="keep_models"):
        workflow.train("OneR", data).importance()
    with pytest.raises(DataError, match="values for the class"):
        permutation_importance(trained("OneR", data), data.to_pandas().drop(columns="class"))


@pytest.mark.parametrize("test", ["-x 3", "-split-percentage 60", f"-T {sample_path('diabetes')}"])
def test_the_command_uses_its_test(test):
    line = f"NaiveBayes -t {sample_path('diabetes')} {test} -permutation-importance -importance-metric auc"
    listed = succeeds(line).out.rpartition("Attribute\n")[2].splitlines()
    found = json.loads(succeeds(f"{line} -json").out)["permutation_importance"]
    assert (found["metric"], found["names"][0]) == ("Weighted_avg_area_under_ROC", "plas")
    assert listed[0].split()[::2] == [f"{found['means'][0]:.4f}", "plas"]


@pytest.mark.parametrize("flags", ["-no-cv", "-p 0", "-importance-metric nonsense"])
def test_the_command_refuses_what_cannot_work(flags):
    status, printed, _ = command(f"OneR -t {sample_path('iris')} -permutation-importance {flags}")
    assert status != 0
    assert not printed


def test_the_plot_puts_the_most_important_on_top():
    from matplotlib.figure import Figure

    table = permutation_importance(trained("OneR", signal_and_noise(99, 0)), signal_and_noise(99, 1))
    axes = wekalike.report.plot_importance(table, ax=Figure().add_subplot())
    assert [label.get_text() for label in axes.get_yticklabels()] == ["noise", "signal"]
    assert axes.get_xlabel() == "Loss in Percent_correct"
