"""Runs the examples in the docstrings, from the repository's root."""

import doctest
import importlib

import pytest

from support import ROOT

FILES = [*(ROOT / "wekalike").rglob("*.py"), *(ROOT / "filters").rglob("*.py")]
MODULES = sorted(
    {
        ".".join(["wekalike", *path.relative_to(ROOT).with_suffix("").parts])
        .replace("wekalike.wekalike", "wekalike")
        .removesuffix(".__init__")
        for path in FILES
        if ">>> " in path.read_text(encoding="utf-8")
    }
)


@pytest.mark.parametrize("name", MODULES)
@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
def test_the_examples_give_what_they_show(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(importlib.import_module(name), optionflags=flags)
    assert attempted and not failed
