"""The entry point: finding the command, help, and what goes to the terminal."""

import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekalike.base.lookup import registry
from wekalike.cli import COMMANDS, console
from wekalike.cli.classifier.flags import ClassifierFlags
from wekalike.runtime import progress
from wekalike.runtime.files import replacing

from command_support import command, copy_inputs, succeeds
from support import sample_path

IRIS = str(sample_path("iris"))


def test_javas_flags_are_skipped():
    java = (
        "-Xmx4g -cp a.jar:b.jar -Dfile.encoding=UTF-8 --add-opens java.base/java.lang=ALL weka.Run -no-scan"
    )
    assert "Iris-setosa" in succeeds([*java.split(), ".ZeroR", "-t", IRIS]).out
    assert succeeds(["weka.core.Instances", IRIS]) == succeeds(["info", IRIS])


@pytest.mark.parametrize(
    ("line", "message"),
    [("", "Usage"), ("-t x", "before -t"), ("Logistc", "'Logistic'"), ("experimnt", "'experiment'")],
)
def test_no_command_or_a_misspelt_one(line, message):
    result = command(line)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("IBk -k 3 -t", "-k takes no value. Did you mean '-K'?"),
        ("RandomForest -i 10 -t", "-i takes no value. Did you mean '-I'?"),
        ("CfsSubsetEval -t", "given as -i FILE"),
        ("Normalize -t", "given as -i FILE"),
    ],
)
def test_a_beginners_slip_gets_the_right_flag(line, hint):
    result = command([*line.split(), IRIS])
    assert result.status == 2 and hint in result.err


@pytest.mark.parametrize(
    "name", [*COMMANDS, "weka.core.converters.CSVLoader", "weka.core.converters.CSVSaver"]
)
def test_every_command_has_help(name):
    assert name.rpartition(".")[2] in succeeds([name, "-h"]).out


@pytest.mark.parametrize(
    "entry", [entry for entry in registry.BUILT_IN if entry.role != "search"], ids=lambda entry: entry.name
)
def test_help_lists_every_flag(entry):
    text = succeeds([entry.name, "-h"]).out
    flags = [option.flag for option in entry.load().listOptions() if option.flag]
    assert all(f"\n  {flag}" in text for flag in [*flags, "-c", "-encoding"])
    assert ">>>" not in text  # The docstring's Python example is no help on the command line.
    # The scheme's flags do not clash with the command's.
    assert (
        "absent.arff"
        in command([entry.name, "-t" if entry.role == "classifier" else "-i", "absent.arff"]).err
    )


def test_help_shows_the_wrapped_classifier():
    assert "Options of OneR, which go after --:\n\n  -B" in succeeds("FilteredClassifier -W OneR -help").out


def test_any_flags_give_a_result_or_one_of_our_messages(tmp_path, monkeypatch):
    copy_inputs(tmp_path, "weather.numeric.arff two.cost")
    monkeypatch.chdir(tmp_path)
    values = st.sampled_from(
        ["0", "2", "-1", "50", "", "last", "loo", "CSV", "nan", "two.cost", "weather.numeric.arff"]
    )
    options = [
        option for option in ClassifierFlags.listOptions() if option.flag not in ("-t", "-html", "-jobs")
    ]
    uses = st.sampled_from(options).flatmap(
        lambda option: (
            st.just([option.flag]) if option.kind is bool else values.map(lambda value: [option.flag, value])
        )
    )

    @given(st.lists(uses, max_size=3))
    def check(flags):
        result = command(["ZeroR", "-t", "weather.numeric.arff", *(token for use in flags for token in use)])
        assert "unexpected" not in result.err
        assert (result.status == 0) == ("error:" not in result.err)
        copy_inputs(tmp_path, "two.cost")

    check()


def test_a_small_run_imports_nothing_slow():
    code = (
        "import sys; from wekalike.cli import main;"
        "main(['Logistic', '-R', '1', '-jobs', '1', '-t', sys.argv[1]]);"
        "slow = {'pandas', 'scipy', 'pyarrow', 'rich', 'joblib', 'multiprocessing', 'numpy.ma'};"
        "print(slow & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", code, IRIS], capture_output=True, text=True).stdout
    assert printed.endswith("Iris-virginica\n\nset()\n")


def test_a_reader_that_leaves_early_causes_no_message():
    reader, writer = os.pipe()
    os.close(reader)
    line = [sys.executable, "-m", "wekalike", "ZeroR", "-t", IRIS]
    done = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_a_failure():
    with open("/dev/full", "w") as full:
        line = [sys.executable, "-m", "wekalike", "ZeroR", "-t", IRIS]
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "wekalike: error: cannot write the output: No space left on device\n",
    )


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(is_terminal, monkeypatch, capsys):
    monkeypatch.setattr(console, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(console, "_REDRAW_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")

    def work():
        with progress.task("Counting [sheep]", 4) as advance:
            advance(1)
            print("a result")
        return 0

    assert console.reported(work) == 0
    out, err = capsys.readouterr()
    assert out == "a result\n"
    assert ("Counting [sheep]" in err and "25%" in err) if is_terminal else err == ""


def test_ctrl_c_ends_quietly(capsys):
    def interrupted():
        raise KeyboardInterrupt

    assert console.reported(interrupted) == 130
    assert capsys.readouterr().err == "wekalike: interrupted\n"


def test_sigterm_gives_one_line_and_leaves_no_file(tmp_path, capsys):
    def terminated():
        with replacing(tmp_path / "half.csv") as stream:
            stream.write(b"a,b\n")
            signal.raise_signal(signal.SIGTERM)

    assert console.reported(terminated) == 143
    assert (capsys.readouterr().err, list(tmp_path.iterdir())) == ("wekalike: terminated\n", [])
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_control_characters_are_shown_as_text_but_stay_in_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clear = "\x1b[2J"
    (tmp_path / "a.csv").write_text(f"x{clear},y\n" + f"p{clear},no{clear}\nq,yes\n" * 10)
    for line in (
        "NaiveBayes -t a.csv",
        "Logistic -t a.csv",
        "OneR -t a.csv -p 1",
        "info a.csv",
        f"info absent{clear}.csv",
    ):
        _, out, err = command(line)
        assert "\x1b" not in out + err
        assert r"\x1b[2J" in out + err
    assert f"no{clear}" in succeeds("convert a.csv - -output-format csv").out
    assert f"no{clear}" in succeeds("Remove -R 1 -i a.csv -output-format csv").out


def test_flags_from_older_weka_courses_are_taken():
    assert "Detailed Accuracy By Class" in succeeds(["ZeroR", "-t", IRIS, "-i"]).out
    assert succeeds("ZeroR -synopsis") == succeeds("ZeroR -h")
