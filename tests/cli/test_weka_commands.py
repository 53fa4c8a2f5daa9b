"""Scripts written for Weka print what Weka prints, with "java" replaced and nothing else changed."""

import io
import json
import re
import shlex
import sys

import numpy as np
import pytest

import wekalike

from command_support import FOLDER, SCRIPTS, from_weka, in_shell, outputs_of, succeeds
from support import needs_weka

RECORDED = json.loads((FOLDER / "outputs.json").read_text())


def in_this_process(script):
    printed = ""
    for line in script.splitlines():
        passed = ""
        for part in line.split(" | "):
            passed = succeeds(part.removeprefix("java "), passed).out
        printed += passed
    return printed


def assert_same_but_for_the_solver(ours, wekas):
    """Weka's solver stops within 1e-4 of the optimum, which can show in a figure's last digit."""
    assert re.sub(r"\d", "0", ours) == re.sub(r"\d", "0", wekas)
    found, wanted = ([float(number) for number in re.findall(r"\d+\.?\d*", text)] for text in (ours, wekas))
    assert found == pytest.approx(wanted, rel=1e-5)


def assert_same(ours, wekas):
    """Reports are equal to the letter. Data is equal to Weka's six decimals, since we write every digit."""
    assert ours.keys() == wekas.keys()
    for name, expected in wekas.items():
        if not expected.startswith("@relation"):
            assert ours[name] == expected
            continue
        found, wanted = (wekalike.read(io.StringIO(text)) for text in (ours[name], expected))
        assert (found.relationName(), found.header) == (wanted.relationName(), wanted.header)
        assert found.is_sparse == wanted.is_sparse
        np.testing.assert_allclose(found.to_numpy(), wanted.to_numpy(), rtol=0, atol=5.0001e-7)
        np.testing.assert_array_equal(found.weights, wanted.weights)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.replace("java weka.", "")[:90])
def test_same_output_as_weka(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours = outputs_of(script, tmp_path, in_this_process)
    if "Logistic" in script:
        assert_same_but_for_the_solver(ours["stdout"], RECORDED[script]["stdout"])
    else:
        assert_same(ours, RECORDED[script])


def test_a_pipeline_of_real_processes(tmp_path):
    script = next(script for script in SCRIPTS if " | " in script)
    program = shlex.join([sys.executable, "-m", "wekalike", "-cp", "weka.jar"])
    assert_same(
        outputs_of(script, tmp_path, lambda text: in_shell(text, tmp_path, program)), RECORDED[script]
    )


@needs_weka
@pytest.mark.parametrize("script", SCRIPTS[::20], ids=lambda script: script[:60])
def test_the_recordings_are_wekas(script):
    assert from_weka(script) == RECORDED[script]
