"""Each feature through Python, the command line, an experiment and the Explorer, to show what each adds.

All four read one ARFF file, train on two thirds of it, and test on the rest. The Explorer also trains on all
the rows, tests on them and draws its pictures. The data has 30 numeric and 8 nominal attributes, with 2%
gaps. ``scale`` 1 is 50,000 rows; 0.003 is 150, and 20 is 1,000,000.
"""

import tempfile
import time
import warnings
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

import wekalike
from benchmarks import generate
from benchmarks.harness import Row, ours, time_call, time_command, workload
from tests.explorer_support import QUIET, User, chromium, explorer
from wekalike import Attribute, Instances, workflow
from wekalike.base.tokens import splitOptions

ALL = 1_000_000


def _filtered(step, learner="ZeroR"):
    return f'FilteredClassifier -F "{step}" -W {learner}'


def _selected(evaluator, search="Ranker -N 10"):
    return f'AttributeSelectedClassifier -E "{evaluator}" -S "{search}" -W ZeroR'


# With the most rows that each is given: fewer where its time is quadratic by nature, or takes minutes.
LEARNERS = {
    "J48": ALL,
    "REPTree": ALL,
    "RandomTree": ALL,
    "RandomForest -I 10": ALL,
    "DecisionStump": ALL,
    "AdaBoostM1": ALL,
    "NaiveBayesUpdateable": ALL,
    _filtered(
        "MultiFilter -F ReplaceMissingValues -F NominalToBinary -F Normalize", "NaiveBayesMultinomial"
    ): ALL,
    "MultiClassClassifier": ALL,
    "ClassificationViaRegression -W LinearRegression": ALL,
    "CalibratedClassifier": ALL,
    "Vote -B NaiveBayes -B Logistic": ALL,
    'Logistic -terms "x0 + spline(x1, 4) + x2*n1 + n5"': ALL,
    "Logistic -complete-cases -marginal-effects": ALL,
    "Logistic -firth": 50_000,
    "RandomForest": 50_000,
    "Bagging": 50_000,
    "Stacking -B NaiveBayes -B DecisionStump -M Logistic": 50_000,
    'CVParameterSelection -P "R 1 10 3" -X 3 -W Logistic': 50_000,
    "SimpleLogistic": 50_000,
    "IBk": 50_000,
    "SMO": 50_000,
    "PART": 10_000,
}
PREPARATIONS = {
    _selected("InfoGainAttributeEval"): ALL,
    _selected("CorrelationAttributeEval"): ALL,
    _selected("CfsSubsetEval", "BestFirst"): ALL,
    _selected("ReliefFAttributeEval -M 1000"): ALL,
    _selected("WrapperSubsetEval -B NaiveBayes", "GreedyStepwise"): 10_000,
    _filtered("PrincipalComponents"): ALL,
    _filtered("AddExpression -E ifelse(a1>0,a2^2,log(abs(a3)+1))"): ALL,
    _filtered("AddClassification -distribution -W NaiveBayes"): ALL,
    _filtered("Randomize"): ALL,
    _filtered("RemoveWithValues -C 31 -L 1"): ALL,
    _filtered("StratifiedRemoveFolds -V -S 1"): ALL,
    _filtered("SpreadSubsample -M 1"): ALL,
    _filtered("SMOTE"): 50_000,
}


@contextmanager
def _explorer_user():
    """Yield a user of an Explorer that was started among the benchmarks' files."""
    from playwright.sync_api import sync_playwright

    generate.FOLDER.mkdir(exist_ok=True)
    with sync_playwright() as driver, explorer(generate.FOLDER) as link:
        user = User(driver.chromium.launch(executable_path=chromium(), args=QUIET).new_page())
        user.page.set_default_timeout(600_000)
        user.page.goto(link)
        user.tab("Classify")
        user.choose("Test by", "Percentage split")
        yield user


def _in_explorer(user, spec):
    """Return the seconds from Start until the result and its pictures are shown."""
    user.tab("Classify")
    user.type("Classifier as text", spec)
    start = time.perf_counter()
    user.start()
    seconds = time.perf_counter() - start
    assert "% correct" in user.page.locator(".run").first.inner_text(), spec
    return seconds


def _file_with_gaps(rows, seed):
    return generate.cached_arff(f"gaps-{rows}-{seed}", partial(generate.mixed, rows, seed, missing=0.02))


def _through_each_interface(specs, scale, seed):
    """The time shown is Python's. The note gives the others."""
    with _explorer_user() as user:
        opened = None
        for spec, most in specs.items():
            rows = round(50_000 * scale)
            if rows > 5 * most:
                continue
            rows = min(rows, most)
            path, small = _file_with_gaps(rows, seed), _file_with_gaps(150, seed)
            name, *options = splitOptions(spec)
            split = "-split-percentage", 66

            def from_python(spec=spec, path=path):
                job = workflow.Job(spec, path, workflow.PercentageSplit(66))
                return job.run(on_training_data=False, whole_model=False)

            with warnings.catch_warnings(action="ignore"):
                from_python(path=small)  # This compiles its kernels.
                timing = time_call(from_python, 2, 2)
            command = time_command(ours(name, "-t", path, *split, "-o", "-v", *options), 1)
            with tempfile.TemporaryDirectory() as folder:
                experiment = time_command(
                    ours("experiment", path, "-W", spec, *split, "-runs", 1, "-out", folder), 1
                )
            if opened != path:
                user.open((opened := path).name)
            note = f"command {command.seconds:.2f} s and {command.megabytes:,.0f} MB; "
            note += f"experiment {experiment.seconds:.2f} s; Explorer {_in_explorer(user, spec):.2f} s"
            yield Row(f"{spec}, {rows:,} rows", timing, target=None, note=note)


@workload
def interfaces(scale, seed):
    yield from _through_each_interface(LEARNERS, scale, seed)


@workload
def interfaces_of_filters(scale, seed):
    """Filters and attribute selection, in front of a learner that takes no time."""
    yield from _through_each_interface(PREPARATIONS, scale, seed)


def _study(rows, seed):
    """Return `generate.mixed` data behind an id, a patient who has five rows, and a day."""
    data = generate.mixed(rows, seed, missing=0.02)
    numbers = np.arange(rows)
    cells = np.column_stack([numbers, numbers // 5, numbers * 365 // rows, data.to_numpy()])
    attributes = [*map(Attribute, ["id", "patient", "day"]), *data.header.attributes]
    return Instances.from_numpy(cells, attributes, target="class")


@workload
def command_flags(scale, seed):
    """What each way to test, and each kind of output, adds to a command on a CSV file."""
    rows = round(50_000 * scale)
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "study.csv"), partial(Path, folder)
        wekalike.write(_study(rows, seed), path)
        aside, split = ["-id", "id", "-ignore", "patient,day"], ["-split-percentage", 66]
        logistic, tree = ["Logistic", "-t", path, "-v"], ["J48", "-t", path, "-v", "-M", max(2, rows // 500)]
        commands = {
            "3 folds": [*logistic, *aside, "-x", 3],
            "3 folds, -group": [*logistic, "-id", "id", "-ignore", "day", "-group", "patient", "-x", 3],
            "3 folds, -time": [*logistic, "-id", "id", "-ignore", "patient", "-time", "day", "-x", 3],
            "a split": [*logistic, *aside, *split],
            "-toggle Probabilities": [*logistic, *aside, *split, "-toggle", "Probabilities"],
            "-predictions": [*logistic, *aside, *split, "-predictions", out("p.csv")],
            "-reasons 3": [*logistic, *aside, *split, "-predictions", out("p.csv"), "-reasons", 3],
            "-permutation-importance": [*logistic, *aside, *split, "-permutation-importance"],
            "-html": [*logistic, *aside, *split, "-html", out("report.html")],
            "a paper's table": [
                *[*logistic, "-id", "id", "-ignore", "day", "-group", "patient", "-no-cv", "-complete-cases"],
                *["-odds-table", out("table.tex"), "-forest-plot", out("forest.png")],
            ],
            "-term-tests": [*logistic, *aside, "-no-cv", "-complete-cases", "-term-tests"],
            "J48, a split": [*tree, *aside, *split],
            "J48, -reasons 3": [*tree, *aside, *split, "-predictions", out("p.csv"), "-reasons", 3],
            "J48, -html and -pmml": [*tree, *aside, *split, "-html", out("t.html"), "-pmml", out("t.pmml")],
            "info -html": ["info", path, "-html", out("data.html")],
        }
        for name, line in commands.items():
            yield Row(f"Command, {rows:,} rows: {name}", time_command(ours(*line), 2, 2), target=None)
