"""What differs on Windows and macOS, as far as any system can imitate it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import wekalike

from support import sample_path

# Workers are spawned, and opening a text file without an encoding is an error.
AS_ON_WINDOWS = """
import sys, warnings
from wekalike.cli import main
from wekalike.runtime.parallel import processes
processes.CAN_FORK = False
warnings.filterwarnings("error", category=EncodingWarning, module="wekalike")
sys.exit(main())
"""
PLUG_IN = """
from wekalike.classifiers import OneR

class Mine(OneR):
    '''Prédit.'''
"""


def run(folder, *arguments):
    """Run a command in a locale that is not UTF-8, and return its output as UTF-8."""
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    environment = os.environ | locale | {"PYTHONPATH": str(Path(wekalike.__file__).parent.parent)}
    environment.pop("PYTHONIOENCODING", None)
    program = [sys.executable, "-X", "warn_default_encoding", "-c", AS_ON_WINDOWS]
    done = subprocess.run([*program, *arguments], cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode("utf-8")


def test_redirected_output_is_utf8_in_any_locale(tmp_path):
    (tmp_path / "towns.csv").write_text("size,town\n1,Łódź\n2,Łódź\n3,東京\n", encoding="utf-8")
    printed = run(tmp_path, "ZeroR", "-t", "towns.csv", "-no-cv", "-d", "towns.model")
    assert "Łódź" in printed
    assert "東京" in printed


def test_spawned_workers_find_a_plug_in_whose_path_has_a_colon_and_a_space(tmp_path):
    folder = tmp_path / ("my work" if sys.platform == "win32" else "C:/my work")
    folder.mkdir(parents=True)
    (folder / "mine.py").write_text(PLUG_IN, encoding="utf-8")
    shutil.copy(sample_path("iris"), tmp_path)
    printed = run(tmp_path, f"{folder / 'mine.py'}:Mine", "-t", "iris.arff", "-o", "-v", "-jobs", "2")
    assert "Correctly Classified Instances 138 92 %" in " ".join(printed.split())


def test_an_experiment_runs_in_spawned_workers_and_is_read_back(tmp_path):
    shutil.copy(sample_path("iris"), tmp_path)
    flags = ["-W", "ZeroR", "-W", "OneR", "-runs", "1", "-jobs", "2", "-out", "results"]
    assert "92.00" in run(tmp_path, "experiment", "*.arff", *flags)
    assert "92.00" in run(tmp_path, "compare", "results", "-format", "latex")
