"""What the tests of experiments share."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pandas as pd

from wekalike.experiment.results import columns
from wekalike.experiment.work import OnThisMachine

from support import REFERENCE

GOLDEN = REFERENCE / "weka" / "experiment"
STORED = REFERENCE / "experiment"
COMMAND = [sys.executable, "-c", "import sys; from wekalike.cli import main; sys.exit(main())"]

AWKWARD = [
    "<b>x</b>",
    r"$\frac{a$ & 5% #1",
    "_a|b_ *c* `d` [e](f)",
    "[~^\\] naïve 日本\nline",
    "a very long name, " * 6 + "the end",
]

# Each build adds a line with its process to the file "builds" in the folder -log.
PLUG_IN = """
import os, signal, time
import numpy as np
from wekalike import Classifier, Option

class Probe(Classifier):
    log = Option("", "-log", "A folder.")
    fault = Option("", "-fault", "What goes wrong when 10 rows train.")
    hold = Option(0, "-hold", "From this build on, wait while the folder has the file 'hold'.")

    def buildClassifier(self, data):
        if self.log:
            with open(os.path.join(self.log, "builds"), "a+") as builds:
                print(os.getpid(), file=builds, flush=True)
                builds.seek(0)
                count = len(builds.readlines())
            while self.hold and count >= self.hold and os.path.exists(os.path.join(self.log, "hold")):
                time.sleep(0.01)
        if len(data) == 10:
            if self.fault == "raise":
                raise RuntimeError("no luck")
            if self.fault == "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            while self.fault == "hang":
                pass
        self.shares = np.random.dirichlet(np.ones(data.numClasses()))

    def distributionsForInstances(self, data):
        return np.tile(self.shares, (len(data), 1))
"""


def write_plug_in(folder):
    (folder / "probe.py").write_text(PLUG_IN)
    return f"{folder / 'probe.py'}:Probe"


def builds(folder):
    """Return the process of each build so far."""
    path = folder / "builds"
    return [int(line) for line in path.read_text().split()] if path.exists() else []


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def start(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def stored_folds(folder):
    with closing(sqlite3.connect(folder / "folds.sqlite")) as database:
        return database.execute("SELECT count(*) FROM folds").fetchone()[0]


def assert_same_results(one, other):
    """Every cell but the times is the same, to the last bit."""
    timeless = [name for name in one.columns if "time" not in name.lower()]
    pd.testing.assert_frame_equal(one[timeless], other[timeless], check_exact=True)


def assert_like_weka(ours, wekas, tolerance=1e-6, skip=()):
    """Weka's files have six decimals."""
    assert len(ours) == len(wekas)
    for name in set(wekas.columns) & set(columns.MEASURES) - set(skip):
        if "time" not in name.lower() and not name.startswith("Serialized"):
            np.testing.assert_allclose(ours[name], wekas[name], tolerance, tolerance, err_msg=name)


class Counting(OnThisMachine):
    """Remembers the tasks that it was given."""

    def __init__(self):
        super().__init__(1)
        self.tasks = []

    def run(self, workload, tasks):
        self.tasks += tasks
        return super().run(workload, tasks)


def made_up(schemes=("A", "B", "C"), datasets=("one", "two")):
    """Return results of 10 folds in which each scheme scores about 10 more than the one before."""
    rng = np.random.default_rng(0)
    rows = [
        (dataset, 1, fold, "Scheme", f"-K {rank}", scheme, 90, 10, 50 + 10 * rank + rng.normal(), None)
        for rank, scheme in enumerate(schemes)
        for dataset in datasets
        for fold in range(1, 11)
    ]
    keys = [columns.DATASET, columns.RUN, columns.FOLD, columns.SCHEME, columns.OPTIONS, columns.SCHEME_NAME]
    sizes = [columns.TRAINING_SIZE, columns.TESTING_SIZE]
    return pd.DataFrame(rows, columns=[*keys, *sizes, "Percent_correct", columns.SUMMARY])
