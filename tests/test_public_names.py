import ast
import importlib
import inspect
import re
from pathlib import Path

import pytest

import wekalike

from support import ROOT

PACKAGES = [
    "wekalike",
    *(
        f"wekalike.{name}"
        for name in ("classifiers", "filters", "selection", "optim", "report", "cluster", "workflow")
    ),
]
DOCS = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").rglob("*.md"))


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_is_documented(package):
    module = importlib.import_module(package)
    assert [name for name in module.__all__ if not re.search(rf"\b{name}\b", DOCS)] == []
    for value in (getattr(module, name) for name in module.__all__):
        members = inspect.getmembers(value, inspect.isfunction) if inspect.isclass(value) else []
        public = [value, *(member for name, member in members if not name.startswith("_"))]
        assert [item for item in public if not inspect.getdoc(item)] == []


@pytest.mark.parametrize("package", PACKAGES[:4])
def test_editors_see_the_names_that_are_imported_lazily(package):
    module = importlib.import_module(package)
    (block,) = (
        node for node in ast.parse(Path(module.__file__).read_text()).body if isinstance(node, ast.If)
    )
    seen = {alias.name: line.module for line in block.body for alias in line.names}
    homes = {name: getattr(module, name).__module__ for name in module.__all__}
    # The checks lie in a layer above the classifiers, whose package may not import them.
    assert seen == {name: home for name, home in homes.items() if ".conformance." not in home}


def test_subpackages_need_no_import_of_their_own():
    assert len(wekalike.__getattr__("datasets").load("iris")) == 150
