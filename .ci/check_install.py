"""Checks an installed wekalike against the checkout named as the argument. Run it from elsewhere."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import wekalike
from wekalike import datasets

checkout, installed = Path(sys.argv[1]), Path(wekalike.__file__).parent
assert checkout not in installed.parents, f"{installed} is the checkout itself"

# A package that the build forgets vanishes without a word.
listed = subprocess.check_output(
    ["git", "ls-files", "wekalike", "filters", "datasets"], cwd=checkout, text=True
)
lost = [name for name in listed.splitlines() if not (installed / name.removeprefix("wekalike/")).exists()]
assert not lost, f"not installed: {lost}"
assert not any(map(importlib.util.find_spec, ["filters", "datasets"])), "a top-level name is taken"

command = [
    Path(sys.executable).with_name("wekalike"),
    "GradientDescentLogistic",
    "-t",
    datasets.path("credit-g"),
]
report = subprocess.check_output(command, text=True)
assert "Odds Ratios" in report and "Correctly Classified Instances         755" in report, report
print(f"wekalike {wekalike.__version__} runs from {installed}")
