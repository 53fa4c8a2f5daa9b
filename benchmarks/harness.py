"""Declaring workloads, and timing the contenders in them."""

import compileall
import functools
import importlib
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from dataclasses import dataclass, field, replace
from pathlib import Path

WORKLOADS = {}
DATASETS = Path(__file__).parent.parent / "datasets"


@dataclass
class Timing:
    seconds: float
    megabytes: float | None = None  # the peak: extra memory for a call, resident memory for a command
    result: object = None


@dataclass
class Row:
    """One line of the results. ``target`` is the least ratio wanted of the fastest peer's time to ours."""

    name: str
    ours: Timing
    peers: dict[str, Timing] = field(default_factory=dict)
    target: float | None = 2
    note: str = ""


def workload(function):
    """Register a generator of `Row`. It takes ``scale``, a factor on its rows, and ``seed``."""
    WORKLOADS[function.__name__.replace("_", "-")] = function
    return function


def _best(run, repeats, budget):
    """Return the quickest of up to ``repeats`` runs, starting none after ``budget`` seconds."""
    timings = [run()]
    while len(timings) < repeats and sum(timing.seconds for timing in timings) < budget:
        timings[-1].result = None  # Holding it would make each run pay for memory that is new to the machine.
        timings.append(run())
    return replace(min(timings, key=lambda timing: timing.seconds), result=timings[-1].result)


def time_call(call, repeats=5, budget=4.0, memory=False):
    """Time a call in this process. Memory is traced in one more run, and sees numpy's but not pyarrow's."""

    def run():
        start = time.perf_counter()
        result = call()
        return Timing(time.perf_counter() - start, result=result)

    best = _best(run, repeats, budget)
    if memory:
        tracemalloc.start()
        call()
        best.megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    return best


# A child's peak memory starts from its parent's, so a small launcher stands between us and the command.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss}")
sys.exit(status != 0)
"""


def time_command(command, repeats=5, budget=4.0):
    """Time a whole command. The result is its standard output."""

    def run():
        with tempfile.NamedTemporaryFile("r") as figures:
            launch = [sys.executable, "-S", "-c", _LAUNCHER, figures.name, *map(str, command)]
            done = subprocess.run(launch, capture_output=True, text=True)
            if done.returncode or "Exception" in done.stderr:  # Weka exits with 0 after an error.
                raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
            seconds, kilobytes = map(float, figures.read().split())
        return Timing(seconds, kilobytes / 1e3, done.stdout)

    return _best(run, repeats, budget)


@functools.cache
def _compile():
    for package in ("wekalike", "wekalike.filters", "wekalike.datasets"):
        compileall.compile_dir(importlib.import_module(package).__path__[0], quiet=1)


def ours(*arguments):
    """Return our command line. The bytecode is compiled first, as an install leaves it."""
    _compile()
    return [Path(sys.executable).parent / "wekalike", *arguments]


def weka(*arguments):
    """Return Weka's command line. The first argument is a class's full name."""
    return ["java", "-Xmx12g", "-cp", os.environ["WEKA_CLASSPATH"], *arguments]
