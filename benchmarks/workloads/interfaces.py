"""Each learner through Python, the command line and an experiment, to show what an interface adds.

All three read one ARFF file, train on two thirds of it, and test on the rest. The data has 30 numeric and 8
nominal attributes, with 2% gaps. ``scale`` 1 is 50,000 rows; 0.003 is 150, and 20 is 1,000,000.
"""

import tempfile
import warnings
from functools import partial

from benchmarks import generate
from benchmarks.harness import Row, ours, time_call, time_command, workload
from wekalike import workflow
from wekalike.base.tokens import splitOptions

# With the most rows that each is given: fewer where its time is quadratic by nature, or takes minutes.
LEARNERS = {
    "J48": 1_000_000,
    "REPTree": 1_000_000,
    "RandomTree": 1_000_000,
    "DecisionStump": 1_000_000,
    "AdaBoostM1": 1_000_000,
    "NaiveBayesUpdateable": 1_000_000,
    "MultiClassClassifier": 1_000_000,
    "ClassificationViaRegression": 1_000_000,
    "CalibratedClassifier": 1_000_000,
    "AttributeSelectedClassifier -W NaiveBayes": 1_000_000,
    "Vote -B NaiveBayes -B Logistic": 1_000_000,
    "RandomForest": 50_000,
    "Bagging": 50_000,
    "Stacking -B NaiveBayes -B DecisionStump -M Logistic": 50_000,
    'CVParameterSelection -P "R 1 10 3" -X 3 -W Logistic': 50_000,
    "SimpleLogistic": 50_000,
    "IBk": 50_000,
    "SMO": 50_000,
    "PART": 10_000,
}


@workload
def interfaces(scale, seed):
    """The time shown is Python's. The note gives the command's and the experiment's."""
    for spec, most in LEARNERS.items():
        rows = round(50_000 * scale)
        if rows > 5 * most:
            continue
        rows = min(rows, most)
        path = generate.cached_arff(f"gaps-{rows}-{seed}", partial(generate.mixed, rows, seed, missing=0.02))
        name, *options = splitOptions(spec)
        split = "-split-percentage", 66

        def from_python(spec=spec, path=path):
            job = workflow.Job(spec, path, workflow.PercentageSplit(66))
            return job.run(on_training_data=False, whole_model=False)

        with warnings.catch_warnings(action="ignore"):
            timing = time_call(from_python, 2, 2)
        command = time_command(ours(name, "-t", path, *split, "-o", "-v", *options), 1)
        with tempfile.TemporaryDirectory() as folder:
            experiment = time_command(
                ours("experiment", path, "-W", spec, *split, "-runs", 1, "-out", folder), 1
            )
        note = f"command {command.seconds:.2f} s and {command.megabytes:,.0f} MB; "
        note += f"experiment {experiment.seconds:.2f} s"
        yield Row(f"{name}, {rows:,} rows", timing, target=None, note=note)
