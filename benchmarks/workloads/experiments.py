"""Experiments beside Weka's Experimenter and a scikit-learn pipeline, and the reports."""

import itertools
import tempfile
import warnings
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

import wekalike
from benchmarks import generate
from benchmarks.harness import DATASETS, Row, Timing, ours, time_call, time_command, weka, workload
from benchmarks.workloads.toolbox import CLASSIFIERS
from wekalike import Evaluation, report
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import splitOptions
from wekalike.classifiers import Logistic

SETS = ("iris", "diabetes", "credit-g", "vote", "ionosphere", "segment-challenge", "soybean")
FILES = [DATASETS / f"{name}.arff" for name in SETS]
LOGISTIC = "Logistic -R 1"


def _as_command(paths, runs, folder, spec=LOGISTIC):
    """Time the whole command, each time on an empty results folder."""
    arguments = "experiment", *paths, "-W", spec, "-runs", runs, "-out"
    timings = (time_command(ours(*arguments, tempfile.mkdtemp(dir=folder)), repeats=1) for _ in range(3))
    return min(timings, key=lambda timing: timing.seconds)


def _as_call(paths, runs, folder):
    """Time it from Python, with the reading, the store and the result files."""
    return time_call(
        lambda: wekalike.Experiment(paths, LOGISTIC, runs=runs).run(tempfile.mkdtemp(dir=folder)), 3
    )


def experimenter(path, runs, folder, spec=LOGISTIC, repeats=3):
    """Time Weka's Experimenter, whose command takes one scheme."""
    scheme, *options = splitOptions(from_spec(spec).spec())
    return time_command(
        weka(
            *("weka.experiment.Experiment", "-r", "-L", 1, "-U", runs, "-T", path),
            *("-D", f"weka.experiment.InstancesResultListener -O {folder / 'weka.arff'}"),
            *("-P", "weka.experiment.CrossValidationResultProducer", "--", "-X", 10),
            *("-W", "weka.experiment.ClassifierSplitEvaluator", "--", "-no-size"),
            *("-W", scheme, "--", *options),
        ),
        repeats,
    )


def tuned_logistic_regression(path, runs):
    """Time the quickest solver and number of processes, with the data read and the processes warm."""
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import log_loss
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    data = wekalike.read(path)
    cells, classes = data.to_numpy()[:, :-1], data.class_values()
    encoder = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    nominal = make_pipeline(SimpleImputer(strategy="most_frequent"), encoder)
    columns = ColumnTransformer(
        [("nominal", nominal, data.header.inputs("nominal"))], remainder=SimpleImputer()
    )

    matrix = make_pipeline(columns, StandardScaler()).fit_transform(cells)

    def learner(solver, tolerance):
        return LogisticRegression(C=0.5, solver=solver, tol=tolerance, max_iter=5000)

    def objective(fit):
        return log_loss(classes, fit.predict_proba(matrix), normalize=False) + (fit.coef_**2).sum()

    def validate(jobs, repeats):
        folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=repeats, random_state=1)
        pipeline = make_pipeline(columns, StandardScaler(), learner(*best))
        return cross_validate(pipeline, cells, classes, cv=folds, n_jobs=jobs, error_score="raise")

    # The quickest setting that ends within 1e-6 of the least objective.
    settings = itertools.product(("lbfgs", "newton-cg"), (1e-4, 1e-5, 1e-6, 1e-7))
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        fits = {
            setting: time_call(partial(learner(*setting).fit, matrix, classes), 3, 0.3)
            for setting in [*settings, ("newton-cholesky", 1e-4), ("newton-cholesky", 1e-6)]
        }
        least = min(objective(fit.result) for fit in fits.values())
        close = [setting for setting, fit in fits.items() if objective(fit.result) <= least * (1 + 1e-6)]
        best = min(close, key=lambda setting: fits[setting].seconds)
        jobs = min((1, -1), key=lambda count: time_call(partial(validate, count, 1), 2, 10).seconds)
        timing = time_call(partial(validate, jobs, runs), repeats=2)
    return Timing(timing.seconds, result=f"{best[0]}, tol={best[1]:g}, n_jobs={jobs}")


@workload
def experiments(scale, seed):
    """Our call beside scikit-learn's, and our whole command beside Weka's. ``scale`` cuts the runs."""
    runs = max(1, round(10 * scale))
    with tempfile.TemporaryDirectory() as folder:
        contests = {
            "from Python": (_as_call, "scikit-learn", tuned_logistic_regression),
            "as a command": (_as_command, "Weka", partial(experimenter, folder=Path(folder))),
        }
        for way, (time_ours, peer, time_peer) in contests.items():
            title, total = f"Experiment {way}, {runs} × 10 folds", Timing(0)
            for path in FILES:
                theirs = time_peer(path, runs)
                total.seconds += theirs.seconds
                note = "" if peer == "Weka" else theirs.result
                yield Row(f"{title}, {path.stem}", time_ours([path], runs, folder), {peer: theirs}, 1, note)
            together = time_ours(FILES, runs, folder)
            yield Row(f"{title}, seven sets", together, {peer: total}, 2.5, "ours is one experiment")


@workload
def classifier_experiments(scale, seed):
    """Ten folds of each classifier, beside the Experimenter."""
    path = generate.mixed_file(scale / 10, seed)
    with tempfile.TemporaryDirectory() as folder:
        for spec in [*CLASSIFIERS, LOGISTIC, "GradientDescentLogistic", "LogisticRegressionWithSGD"]:
            has_peer = spec in [*CLASSIFIERS, LOGISTIC]
            peers = {"Weka": experimenter(path, 1, Path(folder), spec)} if has_peer else {}
            yield Row(f"experiment: {spec.split()[0]}", _as_command([path], 1, folder, spec), peers)


@workload
def reports(scale, seed):
    """The time to write each report. No peer writes these."""
    sizes = max(500, int(50_000 * scale)), max(500, int(2_000_000 * scale))
    data = {name: wekalike.read(DATASETS / f"{name}.arff") for name in ("iris", "credit-g", "soybean")}
    data |= {f"{rows:,} rows": generate.table(rows, 10, (3, 8), seed=seed) for rows in sizes}
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch) / "page.html"
        for name, rows in data.items():
            model, evaluation = Logistic(ridge=1), Evaluation(rows)
            model.buildClassifier(rows)
            evaluation.evaluateModel(model, rows)
            timing = time_call(partial(report.write_classifier_page, page, model, evaluation, rows), 2)
            yield Row(
                f"Classifier page, {name}", timing, target=None, note=f"{page.stat().st_size // 1000} kB"
            )
        wekalike.Experiment(FILES, ["ZeroR", "NaiveBayes"], runs=max(1, round(10 * scale))).run(scratch)
        views = {
            "text": lambda comparison: comparison.to_text(),
            "CSV": lambda comparison: comparison.to_csv(),
            "Markdown": lambda comparison: comparison.to_markdown(),
            "LaTeX": lambda comparison: comparison.to_latex(),
            "a page": lambda comparison: report.write_experiment_page(page, comparison),
        }
        for name, view in views.items():
            timing = time_call(lambda view=view: view(wekalike.compare(scratch)), 2)
            yield Row(f"Comparison on seven sets, as {name}", timing, target=None)
