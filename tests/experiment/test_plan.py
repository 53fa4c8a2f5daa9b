import shutil

import pytest

from wekalike import DataError, Experiment, OptionError

from experiment_support import write_plug_in
from support import sample_path

PLAN = """
data = ["sets/*.arff", { path = "sets/table.csv", name = "outlooks", target = "outlook" }]
runs = 2
folds = 3

[schemes]
baseline = "ZeroR"
mine = { scheme = "probe.py:Probe", hold = 3 }

[schemes.logistic]
scheme = "Logistic -M 50"
grid.ridge = [0.1, 1]

[schemes.nested]
scheme = "FilteredClassifier"
filter.scheme = "MultiFilter"
filter.filters = ["Standardize", { scheme = "unsupervised.attribute.Discretize", grid.bins = [2, 3] }]
grid.classifier = ["OneR", { scheme = "Logistic", ridge = 5 }]
"""


def test_globs_names_nesting_and_grids(tmp_path):
    folder = tmp_path / "a [study]"
    (folder / "sets").mkdir(parents=True)
    for name in ("iris", "vote"):
        shutil.copy(sample_path(name), folder / "sets")
    (folder / "sets" / "table.csv").write_text("outlook,x\n" + "sun,1\nrain,2\n" * 3)
    write_plug_in(folder)
    (folder / "plan.toml").write_text(PLAN, encoding="utf-8-sig", newline="\r\n")
    experiment = Experiment.from_toml(folder / "plan.toml", split_percentage=50)
    assert [each.name for each in experiment.datasets] == ["iris", "vote", "outlooks"]
    assert experiment.labels == [
        *("baseline", "mine", "logistic ridge=0.1", "logistic ridge=1"),
        *("nested bins=2 classifier=OneR", "nested bins=2 classifier=Logistic ridge=5"),
        *("nested bins=3 classifier=OneR", "nested bins=3 classifier=Logistic ridge=5"),
    ]
    last = experiment.schemes[-1].classifier
    assert (last.filter.filters[1].bins, last.classifier.ridge) == (3, 5)
    assert experiment.schemes[2].key.options.startswith("-R 0.1 -M 50")
    assert (experiment.settings.runs, experiment.settings.fold_count()) == (2, None)


def test_files_in_options_count_from_the_plan(tmp_path):
    (tmp_path / "my.cost").write_text("2 2\n0 1\n5 0\n")
    (tmp_path / "plan.toml").write_text(
        f"data = '{sample_path('vote')}'\nruns = 1\nschemes = ['CostSensitiveClassifier -C my.cost']"
    )
    assert Experiment.from_toml(tmp_path / "plan.toml").run().True_positive_rate.tolist() == [0] * 10


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("run = 3", "Did you mean 'runs'"),
        ("runs = 'ten'", "must be a whole number"),
        ("learning_curve = '10'", "list of percentages"),
        ("out = 3", 'expected out = "..."'),
        ("data = [3]", 'expected path = "..."'),
        ("data = [{ path = 'a', clas = 'x' }]", "no key 'clas'"),
        ("schemes.a = { ridge = 1 }", "in the scheme 'a': expected scheme ="),
        ("schemes.a = { scheme = 'Logistic', rigde = 1 }", "Did you mean 'ridge'"),
        ("schemes.a = { scheme = 'Logistic', ridge = [1, 2] }", "ridge"),
        ("schemes.a = { scheme = 'Logistic', grid.ridge = 1 }", "a grid lists"),
        ("schemes.a = { scheme = 'Logistic', ridge = 1, grid.ridge = [2] }", "keep one"),
        (
            f"schemes.a = {{ scheme = 'Logistic', grid = {{ ridge = {[1] * 200}, l1 = {[1] * 200} }} }}",
            "limit",
        ),
        (
            "schemes.a = " + "{ scheme = 'FilteredClassifier', classifier = " * 30 + "'ZeroR'" + "}" * 30,
            "nested",
        ),
        ("runs = ", "line 1|end of document"),
        ("a = " + "[" * 5000, "not a sound TOML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_names_the_file_and_the_cause(tmp_path, text, words):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises((OptionError, DataError), match=rf"plan\.toml: .*({words})"):
        Experiment.from_toml(tmp_path / "plan.toml")
