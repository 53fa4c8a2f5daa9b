import os
import signal
import subprocess
import sys

import pytest

from wekalike import DataError
from wekalike.runtime.files import replacing

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs /dev and signals")


def test_a_read_only_file_is_never_replaced(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(DataError, match="read-only"), replacing(path) as stream:
        stream.write(b"new")
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["kept"])


@posix
def test_an_open_descriptor_is_appended_to_by_any_of_its_names(tmp_path):
    log, link = tmp_path / "log", tmp_path / "link"
    log.write_text("old\n")
    link.symlink_to("/dev/stdout")
    script = f"""
from wekalike.runtime.files import replacing
for name in ["/dev/stdout", "/dev/fd/1", {str(link)!r}]:
    print("printed")
    with replacing(name) as stream:
        stream.write(b"written\\n")
"""
    with log.open("a") as stream:
        subprocess.run([sys.executable, "-c", script], stdout=stream, check=True)
    assert log.read_text() == "old\n" + "printed\nwritten\n" * 3


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_write_leaves_nothing_and_prints_one_line(tmp_path, number):
    script = f"""
import os, signal, sys
from wekalike.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
os.fsync = lambda descriptor: signal.raise_signal({int(number)})
sys.argv[1:] = ["convert", "datasets/iris.arff", {str(tmp_path / "iris.csv")!r}]
sys.exit(main())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.strip().splitlines())) == (128 + number, 1)
    assert os.listdir(tmp_path) == []


@posix
def test_sigterm_ends_a_python_program_as_usual_and_leaves_no_draft(tmp_path):
    program = """
import signal
from wekalike.runtime.files import replacing
with replacing("kept") as stream:
    stream.write(b"old")
assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
with replacing("kept") as stream:
    stream.write(b"new")
    signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -signal.SIGTERM
    assert ((tmp_path / "kept").read_text(), os.listdir(tmp_path)) == ("old", ["kept"])
