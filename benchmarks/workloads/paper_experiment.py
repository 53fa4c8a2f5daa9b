"""A paper's experiment: six learners on seven sample sets, with 10 × 10 folds. ``scale`` cuts the runs."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import wekalike
from benchmarks.harness import Row, Timing, ours, time_call, time_command, workload
from benchmarks.workloads.experiments import FILES, LOGISTIC, experimenter, tuned_logistic_regression
from benchmarks.workloads.neighbours_and_svms import scaled_pipeline

LEARNERS = ("J48", "NaiveBayes", "IBk", "SMO", "RandomForest", LOGISTIC)


def _counterpart(spec, data):
    """Return scikit-learn's nearest estimator. Its trees take gaps and label codes, and need no pipeline."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    return {
        "J48": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2),
        "NaiveBayes": scaled_pipeline(data, GaussianNB()),
        "IBk": scaled_pipeline(data, KNeighborsClassifier(1)),
        "SMO": scaled_pipeline(data, SVC(kernel="linear")),
        "RandomForest": RandomForestClassifier(),
    }[spec]


def _scikit_learn(spec, path, runs):
    """Time the quicker of one process and all, with the data read and the processes warm."""
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate

    if spec == LOGISTIC:
        return tuned_logistic_regression(path, runs).seconds
    data = wekalike.read(path)
    estimator, cells, classes = _counterpart(spec, data), data.to_numpy()[:, :-1], data.class_values()

    def validate(jobs, repeats):
        folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=repeats, random_state=1)
        cross_validate(estimator, cells, classes, cv=folds, n_jobs=jobs, error_score="raise")

    with warnings.catch_warnings(action="ignore"):
        jobs = min((1, -1), key=lambda count: time_call(partial(validate, count, 1), 2, 0.5).seconds)
        return time_call(partial(validate, jobs, runs), 2, 0.5).seconds


def _from_python(specs, runs, folder):
    def run():
        wekalike.Experiment(FILES, specs, runs=runs).run(tempfile.mkdtemp(dir=folder))

    with warnings.catch_warnings(action="ignore"):
        wekalike.Experiment(FILES, specs, runs=1, folds=2).run()  # This compiles or loads the kernels.
        return time_call(run, 2, 5)


@workload
def paper_experiment(scale, seed):
    """Our call, with reading and storing, beside scikit-learn's: learner by learner, and then all at once."""
    runs, total = max(1, round(10 * scale)), Timing(0)
    with tempfile.TemporaryDirectory() as folder:
        for spec in LEARNERS:
            theirs = Timing(sum(_scikit_learn(spec, path, runs) for path in FILES))
            total.seconds += theirs.seconds
            yield Row(
                f"{spec}, {runs} × 10 folds", _from_python([spec], runs, folder), {"scikit-learn": theirs}
            )
        timing = _from_python(LEARNERS, runs, folder)
        yield Row(f"Six learners on seven sets, {runs} × 10 folds", timing, {"scikit-learn": total}, 3)


@workload
def paper_experiment_beside_weka(scale, seed):
    """Our whole command beside the Experimenter's. At full scale, Weka takes about ten minutes."""
    runs = max(1, round(10 * scale))
    with tempfile.TemporaryDirectory() as folder:
        by_learner = {
            spec: sum(experimenter(path, runs, Path(folder), spec, repeats=1).seconds for path in FILES)
            for spec in LEARNERS
        }
        schemes = [word for spec in LEARNERS for word in ("-W", spec)]
        command = partial(ours, "experiment", *FILES, *schemes, "-out")
        time_command(command(tempfile.mkdtemp(dir=folder), "-runs", 1), 1)  # This compiles the kernels.
        timing = time_command(command(tempfile.mkdtemp(dir=folder), "-runs", runs), 1)
    note = "Weka: " + ", ".join(f"{spec} {seconds:.0f} s" for spec, seconds in by_learner.items())
    title = f"Six learners on seven sets as a command, {runs} × 10 folds"
    yield Row(title, timing, {"Weka": Timing(sum(by_learner.values()))}, 8, note)
