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


def arguments_of(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # An exception without a constructor of its own has no signature.
        return []
    named = [each.name for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return [name for name in named if name not in ("self", "cls")]


def unexplained(arguments, owners):
    """The arguments that none of the owners' docstrings names."""
    text = " ".join(owner.__doc__ or "" for owner in owners)
    return [name for name in arguments if not re.search(rf"\b{name}\b", text)]


def unexplained_in_class(cls):
    """By method, the arguments that neither the class nor a base class explains."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("wekalike")]
    constructors = [base.__init__ for base in ours if "__init__" in vars(base)]
    found = {cls.__name__: unexplained(arguments_of(cls), ours + constructors)}
    for name in {name for base in ours for name in vars(base) if not name.startswith("_")}:
        if inspect.isroutine(method := getattr(cls, name)) and callable(method):
            arguments = arguments_of(method)
            versions = [getattr(base, name) for base in ours if hasattr(base, name)]
            if len(arguments) > 1:  # The summary of a method makes its single argument plain.
                found[f"{cls.__name__}.{name}"] = unexplained(arguments, versions)
    return found


@pytest.mark.parametrize("package", PACKAGES)
def test_docstrings_name_their_arguments(package):
    module, found = importlib.import_module(package), {}
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.isclass(value):
            found |= unexplained_in_class(value)
        else:
            found[name] = unexplained(arguments_of(value), [value])
    assert {name: arguments for name, arguments in found.items() if arguments} == {}


def built_in_classifiers():
    bases = (wekalike.Classifier, wekalike.MetaClassifier)
    values = (getattr(wekalike.classifiers, name) for name in wekalike.classifiers.__all__)
    return [
        each for each in values if inspect.isclass(each) and issubclass(each, bases) and each not in bases
    ]


def test_every_classifier_has_an_example():
    assert [each.__name__ for each in built_in_classifiers() if ">>>" not in each.__doc__] == []


def test_the_index_links_every_classifier():
    index = (ROOT / "docs" / "schemes.md").read_text(encoding="utf-8")
    assert [each.__name__ for each in built_in_classifiers() if f"| [`{each.__name__}`](" not in index] == []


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
