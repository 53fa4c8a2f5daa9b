"""No command's output replaces one of its inputs, or another of its outputs."""

import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wekalike.cli
from wekalike.base.options import OptionHandler
from wekalike.cli.files import InputFile, OutputFile

from command_support import command, succeeds
from support import REFERENCE, sample_path

PLUG_IN = """\
import beside_p
from wekalike import Option
from wekalike.classifiers import ZeroR

class P(ZeroR):
    table = Option("", "-table", "A file, though nothing declares that.")
"""
STOP_WORDS = 'StringToWordVector -stopwords-handler \\"WordsFromFile -stopwords stop.txt\\"'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(sys.modules, "beside_p", raising=False)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name in ("a.arff", "g1.arff", "g2.arff", "locked.arff"):
        shutil.copyfile(sample_path("weather.nominal"), name)
    shutil.copytree(REFERENCE / "faults" / "by_region.parquet", "parts.parquet")
    os.symlink("a.arff", "soft.arff")
    os.link("a.arff", "hard.arff")
    os.chmod("locked.arff", 0o444)
    texts = {
        "c.cost": "2 2\n0 1\n5 0\n",
        "stop.txt": "the\n",
        "p.py": PLUG_IN,
        "beside_p.py": "",
        "plan.toml": 'data = ["g*.arff"]\nschemes = ["CostSensitiveClassifier -C c.cost"]\n',
    }
    for name, text in texts.items():
        Path(name).write_text(text)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_refused(line, reason):
    before = contents()
    result = command(line)
    assert result.status != 0
    assert reason in result.err
    assert (result.out, contents()) == ("", before)


@pytest.mark.parametrize(
    "line",
    [
        "ZeroR -t a.arff -d soft.arff",
        "ZeroR -t soft.arff -predictions hard.arff",
        "ZeroR -t a.arff -T g1.arff -threshold-file g1.arff",
        "ZeroR -t a.arff -m c.cost -html c.cost",
        "ZeroR -t a.arff -classifications 'CSV -file a.arff'",
        "ZeroR -l stop.txt -d stop.txt",
        "ZeroR -t parts.parquet -predictions parts.parquet/region=north/part-0.parquet",
        "Logistic -t 'g*.arff' -cluster local -d g2.arff",
        "p.py:P -t a.arff -d p.py",
        "p.py:P -t a.arff -d beside_p.py",
        "p.py:P -t a.arff -table stop.txt -d stop.txt",
        "FilteredClassifier -t a.arff -d p.py -W p.py:P",
        "CostSensitiveClassifier -t a.arff -C c.cost -d c.cost",
        "FilteredClassifier -t a.arff -d c.cost -W CostSensitiveClassifier -- -C c.cost",
        f"FilteredClassifier -t a.arff -d stop.txt -F 'MultiFilter -F \"{STOP_WORDS}\"'",
        f'MultiFilter -F "{STOP_WORDS}" -i a.arff -o stop.txt',
        "Remove -R 1 -i a.arff -o a.arff",
        "Remove -R 1 -b -i a.arff -o new.arff -r g1.arff -s g1.arff",
        "convert a.arff hard.arff",
        "weka.core.converters.ArffSaver -i a.arff -o soft.arff",
        "experiment a.arff -W ZeroR -html a.arff",
        "experiment 'g*.arff' -W ZeroR -html g2.arff",
        "experiment a.arff -W p.py:P -html p.py",
        "experiment plan.toml -html plan.toml",
        "experiment plan.toml -html g1.arff",
        "experiment plan.toml -html c.cost",
        "compare a.arff -html a.arff",
    ],
)
def test_an_input_is_never_replaced(line):
    assert_refused(line, "which is also an input")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("ZeroR -t a.arff -d x -html ./x", "also the file for -d"),
        ("ZeroR -t g1.arff -d a.arff -predictions hard.arff", "also the file for -d"),
        ("Remove -R 1 -b -i a.arff -o x.arff -r g1.arff -s x.arff", "also the file for -o"),
        ("experiment a.arff -W ZeroR -out r -html r/results.csv", "also the file for -out"),
        ("ZeroR -t a.arff -d locked.arff", "read-only"),
        ("convert a.arff locked.arff", "read-only"),
        ("experiment a.arff -W ZeroR -html locked.arff", "read-only"),
    ],
)
def test_outputs_that_clash_or_are_read_only(line, reason):
    assert_refused(line, reason)


def test_a_results_folder_keeps_its_own_files_and_takes_a_page():
    succeeds("experiment a.arff -W ZeroR -runs 1 -out r")
    for name in ("results.arff", "results.csv", "folds.sqlite", "experiment.json"):
        assert_refused(f"compare r -html r/{name}", "also an input")
    assert_refused("experiment r/results.arff -W ZeroR -out r", "also an input")
    Path("r/page.html").write_text("old")
    succeeds("compare r -html r/page.html")
    assert "ZeroR" in Path("r/page.html").read_text()


@pytest.mark.parametrize(
    "line",
    [
        "Remove -R 1 -o a.arff < a.arff",
        "convert a.arff - >> a.arff",
        "ZeroR -t a.arff -predictions g1.arff >> g1.arff",
    ],
)
def test_files_that_the_shell_opens_count_too(line):
    before = contents()
    done = subprocess.run(f"{sys.executable} -m wekalike {line}", shell=True, capture_output=True)
    assert (done.returncode, contents()) == (2, before)


def test_a_file_on_standard_output_is_added_to_the_log():
    Path("log").write_text("earlier\n")
    line = f"{sys.executable} -m wekalike ZeroR -t a.arff -threshold-file /dev/stdout >> log"
    subprocess.run(line, shell=True, check=True)
    log = Path("log").read_text()
    assert log.startswith("earlier\n@relation ThresholdCurve")
    assert "Confusion Matrix" in log


def test_every_flag_for_a_file_says_whether_it_is_read_or_written():
    modules = pkgutil.walk_packages(wekalike.cli.__path__, "wekalike.cli.")
    file_flags = [
        option
        for module in modules
        for member in vars(importlib.import_module(module.name)).values()
        if isinstance(member, type) and issubclass(member, OptionHandler)
        for option in member.listOptions()
        if option.metavar == "FILE"
    ]
    assert len(file_flags) > 15
    assert [option.flag for option in file_flags if not isinstance(option, InputFile | OutputFile)] == []
