import os
import re
import resource
import signal
import subprocess
import sys

import psutil
import pytest

from wekalike import Experiment
from wekalike.cli import main
from wekalike.experiment.results.table import Results

from experiment_support import (
    GOLDEN,
    assert_same_results,
    builds,
    start,
    stored_folds,
    wait_until,
    write_plug_in,
)
from support import sample_path

IRIS = str(sample_path("iris"))


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_prints_what_compare_prints(capsys):
    assert main(["experiment", IRIS, "-W", "ZeroR", "-W", "NaiveBayes", "-runs", "2", "-x", "5"]) == 0
    printed = capsys.readouterr()
    assert "33.33(0.00) |" in printed.out
    assert printed.err == ""
    assert sorted(os.listdir("results")) == ["experiment.json", "folds.sqlite", "results.arff", "results.csv"]
    assert main(["compare", "results"]) == 0
    assert capsys.readouterr().out == printed.out


def test_flags_add_to_a_plan_and_override_it(tmp_path, capsys):
    (tmp_path / "plan.toml").write_text(
        f"data = ['{IRIS}']\nruns = 7\nfolds = 4\nout = 'o'\nschemes.base = 'ZeroR'"
    )
    assert (
        main(["experiment", "plan.toml", "-W", "OneR", "-runs", "1", "-baseline", "OneR", "-format", "csv"])
        == 0
    )
    assert [line.split(",")[1:6] for line in capsys.readouterr().out.splitlines()[1:]] == [
        [scheme, "OneR", "Percent_correct", "larger", "4"] for scheme in ("base", "OneR")
    ]
    assert stored_folds(tmp_path / "o") == 8


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-metric", "sharpness"], "there is no metric"),
        (["-baseline", "J48"], "as the baseline"),
        (["-html", "nowhere/page.html"], "folder does not exist"),
        (["-jobs", "2", "-cluster", "local"], "does not go with"),
        (["-c", "colour"], "colour"),
        (["missing.arff"], "missing.arff"),
        (["-W", "Logistik"], "Did you mean 'Logistic'"),
        (["-out", IRIS], "cannot make the results folder"),
    ],
)
def test_a_mistake_is_found_before_any_work(flags, words, capsys):
    assert main(["experiment", IRIS, "-W", "ZeroR", *flags]) != 0
    assert words in capsys.readouterr().err
    assert os.listdir() == []


def test_failed_folds_show_in_the_table_and_the_status(tmp_path, capsys):
    scheme = f"{write_plug_in(tmp_path)} -fault raise"
    weather = str(sample_path("weather.numeric"))
    assert main(["experiment", weather, "-W", "ZeroR", "-W", scheme, "-runs", "1", "-x", "3"]) == 1
    printed = capsys.readouterr()
    assert next(line for line in printed.out.splitlines() if line.startswith("weather")).endswith("!")
    assert "Probe on weather: 1 of 3 folds failed" in printed.out
    assert "1 of 6 folds failed" in printed.err


@pytest.mark.parametrize("command", ["experiment", "compare"])
def test_help(command, capsys):
    assert main([command, "-h"]) == 0
    assert "-baseline" in capsys.readouterr().out


def test_compare_takes_wekas_file_and_refuses_others(capsys):
    assert main(["compare", str(GOLDEN / "results.arff"), "-baseline", "2", "-decimals", "1"]) == 0
    assert "95.5(5.0) |" in capsys.readouterr().out
    assert main(["compare", IRIS]) == 1
    assert "not an experiment's results" in capsys.readouterr().err


def test_a_small_run_imports_no_slow_library():
    script = f"""
import sys
from wekalike.cli import main
assert main(["experiment", {IRIS!r}, "-W", "ZeroR", "-runs", "1"]) == 0
slow = {{"pandas", "scipy.special", "pyarrow", "rich", "joblib", "jinja2", "distributed", "multiprocessing"}}
assert not slow & set(sys.modules), slow & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def held(tmp_path):
    """A run of 12 folds in a process of its own, in which the sixth and later wait for a file to go."""
    scheme = f"{write_plug_in(tmp_path)} -log {tmp_path} -hold 6"
    command = ["experiment", IRIS, "-W", scheme, "-runs", "3", "-x", "4", "-jobs", "2"]
    (tmp_path / "hold").touch()
    with start(*command, start_new_session=True) as running:
        try:
            wait_until(lambda: len(builds(tmp_path)) == 7)
            log = tmp_path / "results" / "folds.sqlite-wal"
            wait_until(lambda: len(set(re.findall(rb"run \d, fold \d", log.read_bytes()))) == 5)
            yield running, command, Experiment(IRIS, scheme, runs=3, folds=4)
        finally:
            running.kill()


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("blow", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_the_same_command_goes_on_after_an_interruption(held, tmp_path, capsys, blow, status):
    running, command, experiment = held
    os.killpg(running.pid, blow)
    errors = running.communicate()[1]
    assert running.returncode == status
    assert "Traceback" not in errors
    assert ("goes on from there" in errors) == (blow == signal.SIGINT)
    wait_until(lambda: not any(map(is_running, builds(tmp_path))))
    assert main(["compare", "results"]) == 1
    assert "has not finished" in capsys.readouterr().err
    (tmp_path / "hold").unlink()
    assert main(command) == 0
    assert len(builds(tmp_path)) == 12 + 2  # Only the two folds under way were begun twice.
    assert_same_results(Results.load("results").to_pandas(), experiment.run())


def test_a_second_run_on_the_folder_is_turned_away(held, tmp_path, capsys):
    running, command, experiment = held
    assert main(command) == 1
    assert "another run is using this folder" in capsys.readouterr().err
    (tmp_path / "hold").unlink()
    running.communicate()
    assert running.returncode == 0
    assert_same_results(Results.load("results").to_pandas(), experiment.run())


@pytest.mark.parametrize("room", [2_000, 150_000])
def test_the_same_command_goes_on_after_a_full_disk(tmp_path, room):
    command = ["experiment", IRIS, "-W", "NaiveBayes", "-runs", "6"]
    running = start(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    errors = running.communicate()[1]
    assert running.returncode == 1
    assert "See that the disk has room" in errors
    if room > 10_000:
        assert 0 < stored_folds(tmp_path / "results") < 60
    assert main(command) == 0
    assert_same_results(Results.load("results").to_pandas(), Experiment(IRIS, "NaiveBayes", runs=6).run())
