import ast
import graphlib

from support import ROOT


def modules():
    for folder, package in ((ROOT / "wekalike", "wekalike"), (ROOT / "filters", "wekalike.filters")):
        for path in folder.rglob("*.py"):
            parts = path.relative_to(folder).with_suffix("").parts
            yield ".".join([package, *parts]).removesuffix(".__init__"), path


def imported_by(path, known):
    """Yield our modules that a file imports anywhere, also inside functions or for annotations."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield from [name for name in (inner, node.module) if name in known][:1]


def test_no_modules_import_each_other_in_a_circle():
    paths = dict(modules())
    graph = {name: set(imported_by(path, paths)) - {name} for name, path in paths.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(paths)
