"""Running command lines in this process, and the commands that were recorded from Weka.

``python tests/command_support.py`` records them again; with --new, only those that are new. It needs
Java and WEKA_CLASSPATH.
"""

import contextlib
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from wekalike.cli import main

from support import REFERENCE, ROOT

FOLDER = REFERENCE / "weka" / "commands"
SCRIPTS = [part.strip() for part in (FOLDER / "commands.sh").read_text().split("\n\n")[1:]]


class Result(NamedTuple):
    status: int
    out: str
    err: str


def command(line, stdin=""):
    """Run one command line, given as for a shell or as a list."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    source = io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode())), "utf-8")
    with (
        mock.patch.object(sys, "stdin", source),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        status = main(shlex.split(line) if isinstance(line, str) else line)
    return Result(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def succeeds(line, stdin=""):
    result = command(line, stdin)
    assert result.status == 0, result.err
    return result


def without_times(text):
    return "".join(line for line in text.splitlines(keepends=True) if not line.startswith("Time taken"))


def copy_inputs(folder, script=None):
    """Copy the files that a script names, or all the sample files, and return their names."""
    paths = [path for home in (ROOT / "datasets", FOLDER, FOLDER.parent / "edge") for path in home.iterdir()]
    wanted = [
        p for p in paths if p.suffix in (".arff", ".cost", ".csv") and (script is None or p.name in script)
    ]
    return {Path(shutil.copy(path, folder)).name for path in wanted}


def outputs_of(script, folder, run):
    """Return what ``run(script)`` prints, and the text files that it leaves in the folder."""
    inputs = copy_inputs(folder, script)
    printed = without_times(run(script))
    made = [path for path in sorted(folder.iterdir()) if path.name not in inputs and path.suffix != ".model"]
    return {"stdout": printed} | {path.name: path.read_text() for path in made}


def in_shell(script, folder, program):
    """Run a script in a real shell, with this program in the place of java."""
    environment = os.environ | {"CLASSPATH": os.environ.get("WEKA_CLASSPATH", "")}
    line = ["sh", "-e", "-c", script.replace("java ", f"{program} ")]
    return subprocess.run(
        line, cwd=folder, env=environment, capture_output=True, text=True, check=True
    ).stdout


def from_weka(script):
    with tempfile.TemporaryDirectory() as name:
        return outputs_of(script, Path(name), lambda script: in_shell(script, name, "java"))


if __name__ == "__main__":
    store = FOLDER / "outputs.json"
    known = json.loads(store.read_text()) if store.exists() and "--new" in sys.argv else {}
    recorded = {script: known.get(script) or from_weka(script) for script in SCRIPTS}
    lines = (f"{json.dumps(script)}: {json.dumps(outputs)}" for script, outputs in recorded.items())
    store.write_text("{\n" + ",\n".join(lines) + "\n}\n")
