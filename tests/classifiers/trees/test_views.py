"""Dot text, rules and explanations of trees and decision lists."""

import functools
import operator
import re

import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import Attribute, Instances, OptionError
from wekalike.cli import main

from forest_support import built, generated
from support import needs_weka, run_weka, sample, sample_path

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")

AWKWARD = Instances(
    "awkward",
    [Attribute("a \"b' %c{0}", ["x y", "it's\t5%", "z"]), Attribute("n"), Attribute("c", ["y's", 'n\\"o'])],
    [[0, 1, 0], [0, 2, 0], [0, 2, 0], [0, 7, 1], [0, 8, 1], [0, 8, 1], *[[1, 1, 1], [1, 2, 1]] * 2],
    target="c",
)
TREES = ["J48", "J48 -B -A", "REPTree -I 1", "RandomTree"]
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def renumbered(dot):
    """Name the nodes in order of appearance, since Weka names some by their addresses."""
    numbers = {}
    return re.sub(r"(?m)(^|(?<=->))N\w+", lambda found: f"N{numbers.setdefault(found[0], len(numbers))}", dot)


def test_the_graph_of_j48_is_wekas():
    assert built("J48", AWKWARD).graph() == (
        "digraph J48Tree {\n"
        'N0 [label="a \\"b\\\' \\%c{0}" ]\n'
        'N0->N1 [label="= x y"]\n'
        'N1 [label="n" ]\n'
        'N1->N2 [label="<= 2"]\n'
        'N2 [label="y\\\'s (3.0)" shape=box style=filled ]\n'
        'N1->N3 [label="> 2"]\n'
        'N3 [label="n\\\\\\"o (3.0)" shape=box style=filled ]\n'
        'N0->N4 [label="= it\\\'s\\t5\\%"]\n'
        'N4 [label="n\\\\\\"o (4.0)" shape=box style=filled ]\n'
        'N0->N5 [label="= z"]\n'
        'N5 [label="n\\\\\\"o (0.0)" shape=box style=filled ]\n'
        "}\n"
    )


@needs_weka
@pytest.mark.parametrize(
    "scheme",
    ["trees.REPTree -P", "trees.RandomTree", "meta.FilteredClassifier -W weka.classifiers.trees.J48"],
)
def test_the_command_prints_wekas_graph(scheme, tmp_path, capsys):
    wekalike.write(AWKWARD, tmp_path / "awkward.arff")
    command = [*f"weka.classifiers.{scheme}".split(), "-t", str(tmp_path / "awkward.arff"), "-g"]
    assert main(command) == 0
    assert capsys.readouterr().out == renumbered(run_weka(*command))


def test_the_command_graphs_a_saved_forest_and_refuses_other_models(tmp_path, capsys):
    iris, saved = str(sample_path("iris")), str(tmp_path / "forest.model")
    assert main(["RandomForest", "-I", "3", "-t", iris, "-d", saved, "-g"]) == 0
    graphs = capsys.readouterr().out
    assert graphs.count("digraph RandomTree {") == 3
    assert main(["RandomForest", "-l", saved, "-g"]) == 0
    assert capsys.readouterr().out == graphs
    assert main(["FilteredClassifier", "-W", "NaiveBayes", "-t", iris, "-g"]) != 0
    assert "NaiveBayes has none" in capsys.readouterr().err


def rows_that_meet(conditions, frame):
    def meets(condition):
        name, sign, operand = condition.split(" ", 2)
        if sign in COMPARISONS:
            return COMPARISONS[sign](frame[name], float(operand))
        return (frame[name] == operand) == (sign == "=")

    return functools.reduce(operator.and_, map(meets, conditions.split(" AND ")))


@pytest.mark.parametrize("name", ["glass", "credit-g"])
@pytest.mark.parametrize("spec", TREES)
def test_each_row_meets_one_rule_which_gives_its_probabilities(spec, name):
    data = sample(name)[:300]
    model, frame = built(spec, data), data.to_pandas()
    rules = model.rules()
    met = np.column_stack([rows_that_meet(conditions, frame) for conditions in rules.conditions])
    assert (met.sum(axis=1) == 1).all()
    np.testing.assert_allclose(
        met @ rules.filter(like="p(").to_numpy(), model.distributionsForInstances(data)
    )
    assert rules.weight.sum() == pytest.approx(len(data))


def test_a_rule_keeps_the_tightest_bounds_and_spells_out_dates():
    days = pd.date_range("2020-01-01", periods=40).repeat(2)
    frame = pd.DataFrame({"day": days, "y": pd.Categorical(np.repeat([*"abcd"], 20))})
    rules = built("J48", Instances.from_pandas(frame)).rules()
    assert rules.conditions.str.count("day").tolist() == [1, 2, 2, 1]
    assert rules.conditions[0].startswith("day <= 2020-01-10")


def test_a_threshold_between_two_days_is_written_on_the_right_side_of_both():
    days = Attribute.date("day", "yyyy-MM-dd")
    data = Instances("t", [days, Attribute("y", "ab")], [[0, 0], [86_400_000, 1]] * 3, target="y")
    assert built("RandomTree", data).rules().conditions.tolist() == ["day <= 1970-01-01", "day > 1970-01-01"]


def test_the_rules_of_a_forest_and_of_a_lone_leaf():
    forest = built("RandomForest -I 3", sample("cpu"))
    rules = forest.rules()
    assert rules.groupby("tree").size().tolist() == [forest.trees.leaf_count(at) for at in range(3)]
    pd.testing.assert_frame_equal(forest.rules(2), rules[rules.tree == 2].reset_index(drop=True))
    with pytest.raises(OptionError, match="no tree 3"):
        forest.rules(3)
    assert built("REPTree -L 0", sample("cpu")).rules().conditions.tolist() == ["(always)"]


def test_a_missing_value_divides_the_path():
    model = built("J48", sample("weather.numeric"))
    path = model.explain(
        pd.DataFrame({"outlook": ["sunny"], "temperature": 70, "humidity": None, "windy": "TRUE"})
    )
    assert path.condition.tolist() == ["", "outlook = sunny", "humidity <= 75", "humidity > 75"]
    assert path.value.tolist() == ["", "sunny", "?", "?"]
    assert path.fraction.tolist() == pytest.approx([1, 1, 0.4, 0.6])
    assert path[path.is_leaf].node.tolist() == model.rules().node[:2].tolist()


@pytest.mark.parametrize("traits", ["gaps weights", "sparse"])
@pytest.mark.parametrize(
    "spec", [*TREES, "DecisionStump", "RandomForest -I 4", "PART", "FilteredClassifier -W J48"]
)
def test_contributions_add_up_to_the_probability(spec, traits):
    model, test = built(spec, generated(traits)), generated(traits, 40, seed=1)
    distributions = model.distributionsForInstances(test)
    table = model.explain(test)
    np.testing.assert_allclose(table.groupby("row").contribution.sum(), distributions.max(axis=1), atol=1e-6)
    last = model.explain(test, test.classAttribute().labels[-1])
    np.testing.assert_allclose(last.groupby("row").contribution.sum(), distributions[:, -1], atol=1e-6)
    alone = table[table.row == 5].drop(columns="row").reset_index(drop=True)
    pd.testing.assert_frame_equal(model.explain(test[5]), alone)
    assert model.explain(test[:0]).columns.tolist() == table.columns.tolist()


@pytest.mark.parametrize("spec", ["REPTree", "RandomForest -I 4"])
def test_contributions_add_up_to_the_predicted_number(spec):
    data = generated("numeric gaps weights")
    model = built(spec, data)
    totals = model.explain(data).groupby("row").contribution.sum()
    np.testing.assert_allclose(totals, model.distributionsForInstances(data)[:, 0])


def test_part_names_the_first_rule_that_fits():
    data = sample("contact-lenses")
    model, frame = built("PART", data), data.to_pandas()
    rules = model.rules()
    assert rules.iloc[0, :4].tolist() == [0, "tear-prod-rate = reduced", "none", 12]
    met = [rows_that_meet(conditions, frame) for conditions in rules.conditions[:-1]]
    first = np.column_stack([*met, np.ones(len(data))]).argmax(axis=1)
    assert model.explain(data).rule.tolist() == first.tolist()
    assert model.exhibits()[0].rows[0] == ("tear-prod-rate = reduced", "none", 12, 1)
