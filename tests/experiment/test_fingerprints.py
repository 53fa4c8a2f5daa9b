"""A plug-in's fingerprint changes with all that it uses, and with nothing else."""

import subprocess
import sys

import pytest

from wekalike.base.scheme import from_spec
from wekalike.experiment.fingerprints import SchemeTrace, data_fingerprint

from support import sample

PLUG_IN = """
import importlib
from wekalike import Classifier, Option
{top}

class Mine(Classifier):
    table = Option("", "-table", "Some files.")

    def buildClassifier(self, data):
        {body}
"""


def plug_in(folder, body="pass", top=""):
    (folder / "mine.py").write_text(PLUG_IN.format(top=top, body=body))
    return f"{folder / 'mine.py'}:Mine"


def fingerprint(spec):
    return SchemeTrace(from_spec(spec)).fingerprint


@pytest.mark.parametrize(
    "body",
    [
        "import far_helper",
        "from far_package.inner import value",
        "importlib.import_module('far_' + 'helper')",
    ],
)
def test_a_module_that_is_imported_late_from_elsewhere_counts(tmp_path, monkeypatch, body):
    far = tmp_path / "far"
    (far / "far_package").mkdir(parents=True)
    for name in ("far_helper.py", "far_package/inner.py"):
        (far / name).write_text("def value():\n    import far_deeper\n")
    monkeypatch.syspath_prepend(far)
    monkeypatch.setenv("PYTHONPATH", str(far))
    spec, found = plug_in(tmp_path, body), []
    for value in (1, 1, 2):
        (far / "far_deeper.py").write_text(f"K = {value}")
        found.append(fingerprint(spec))
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize("form", ["{}", "other.txt,{}", "words={}"])
def test_a_file_that_an_option_names_counts(tmp_path, form):
    spec, found = f"{plug_in(tmp_path)} -table {form.format(tmp_path / 'words.txt')}", []
    for text in "aab":
        (tmp_path / "words.txt").write_text(text)
        found.append(fingerprint(spec))
    assert found[0] == found[1] != found[2]


COMPILED = """
import numba, wekalike

@numba.njit
def direct(x):
    return x + {shift}

@numba.vectorize
def each(x):
    return x

@numba.experimental.jitclass([("x", numba.int64)])
class Box:
    def __init__(self):
        self.x = 1

@wekalike.kernel
def ours(x):
    return direct(x)
"""


def test_compiled_functions_have_one_fingerprint_before_and_after_compiling(tmp_path):
    spec = plug_in(tmp_path, "return ours(1), each, Box", COMPILED.format(shift=1))
    script = f"""
from wekalike.base.scheme import from_spec
from wekalike.experiment.fingerprints import SchemeTrace
from wekalike import read
from_spec({spec!r}).buildClassifier(read("datasets/iris.arff"))
print(SchemeTrace(from_spec({spec!r})).fingerprint)
"""
    before = fingerprint(spec)
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == before
    assert fingerprint(plug_in(tmp_path, "return ours(1), each, Box", COMPILED.format(shift=2))) != before


def test_leaving_a_column_out_changes_the_data():
    iris = sample("iris")
    assert data_fingerprint(iris.with_roles(ignore="petalwidth")) != data_fingerprint(iris)
