"""What the tests share: the reference results and the sample data."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import wekalike

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
GOLDEN_SETS = sorted(path.stem for path in (REFERENCE / "weka").glob("*.json"))

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
needs_weka = pytest.mark.skipif(
    not (shutil.which("java") and os.environ.get("WEKA_CLASSPATH")), reason="needs Java and WEKA_CLASSPATH"
)


def reference(name):
    """Load tests/reference/NAME.json."""
    return json.loads((REFERENCE / f"{name}.json").read_text())


def sample_path(name):
    return ROOT / "datasets" / f"{name}.arff"


def sample(name):
    return wekalike.read(sample_path(name))


def run_weka(*arguments, **options):
    """Run a Weka class, and return what it prints."""
    command = ["java", "-cp", os.environ["WEKA_CLASSPATH"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout
