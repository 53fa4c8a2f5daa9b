"""Kernels, mostly in fresh processes, since their cache and their imports are what is tested."""

import os
import subprocess
import sys

import cloudpickle
import numpy as np
import pytest

from wekalike import kernel

INNER = """
from typing import NamedTuple
import numpy as np
from wekalike import kernel

STEP = 1

class Pair(NamedTuple):
    left: np.ndarray
    right: np.ndarray

@kernel(inline=True)
def bump(x):
    return x + STEP

@kernel
def double(x):
    return 2 * x
"""
OUTER = """
import inner, numpy as np
from inner import bump
from wekalike import kernel

@kernel
def total(pair):
    return np.full(1, inner.double(bump(pair.left[0])))
"""
RUN = """
import sys, numpy as np, inner, outer
from wekalike.runtime.parallel import threads
from wekalike.runtime import stopwatch
assert "numba" not in sys.modules
stopwatch._NOTICE_SECONDS = 0
pair = inner.Pair(left=np.array([10]), right=np.array([20]))
with threads.limited(2):
    first, second = threads.map_threads(outer.total, [pair, pair])
print(first[0], second[0], "scipy.linalg" in sys.modules)
"""


def start(folder, **environment):
    return subprocess.Popen(
        [sys.executable, "-B", "-c", RUN],
        env={**os.environ, "PYTHONPATH": os.pathsep.join([str(folder), *sys.path]), **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """Return the kernel's result, and how often a compile was announced."""
    out, err = process.communicate()
    assert process.returncode == 0, err
    first, second, imported_compiler = out.split()
    assert first == second
    assert "Compiling" in err or imported_compiler == "False"
    return int(first), err.count("Compiling")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inner.py").write_text(INNER)
    (tmp_path / "outer.py").write_text(OUTER)
    return tmp_path


def test_the_cache_is_shared_by_processes_and_follows_changes_in_other_files(folder):
    racing = [start(folder), start(folder)]
    assert [finish(process)[0] for process in racing] == [22, 22]
    assert finish(start(folder)) == (22, 0)
    source = INNER
    for old, new, expected in [
        ("STEP = 1", "STEP = 2", 24),
        ("2 * x", "3 * x", 36),
        ("left: np.ndarray\n    right", "right: np.ndarray\n    left", 36),
    ]:
        source = source.replace(old, new)
        (folder / "inner.py").write_text(source)
        assert finish(start(folder)) == (expected, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is set as on Linux")
def test_an_install_that_cannot_be_written_to_caches_in_the_users_folder(folder):
    (folder / "__pycache__").write_text("a file, so that not even root can write into it")
    home = {"XDG_CACHE_HOME": str(folder / "home"), "NUMBA_CACHE_DIR": ""}
    assert finish(start(folder, **home)) == (22, 1)
    assert finish(start(folder, **home)) == (22, 0)
    assert list((folder / "home").rglob("total-*.kernel"))


def test_a_recursive_kernel_with_no_file_runs_and_travels():
    cell = {"kernel": kernel, "__name__": "__main__"}
    exec("@kernel\ndef factorial(n):\n    return 1 if n < 2 else n * factorial(n - 1)", cell)
    assert cell["factorial"](5) == 120
    assert cloudpickle.loads(cloudpickle.dumps(cell["factorial"]))(4) == 24


def test_division_by_zero_is_numpys():
    assert kernel(lambda a, b: a / b)(1.0, 0.0) == np.inf
