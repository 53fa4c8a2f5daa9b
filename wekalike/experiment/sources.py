"""Finding the files that a plug-in may import, without running any of them.

An import inside a method runs only in a worker, after the fingerprint has been taken. So the import
statements are read from the code, and each is looked up on the import path.
"""

import dis
import functools
import importlib.util
import os
import pkgutil
import sys
import types
import warnings
from pathlib import Path
from typing import NamedTuple

from wekalike.runtime.hashing import file_hash, nested_code

_IMPORTING_FUNCTIONS = {"import_module", "__import__", "spec_from_file_location", "run_module", "run_path"}


def is_ours_or_standard(module: str) -> bool:
    """Tell whether a module belongs to wekalike or to Python."""
    package = module.partition(".")[0]
    return package == "wekalike" or package in sys.stdlib_module_names


def is_installed(module: str) -> bool:
    """Tell whether an imported module came with a package, and is not a user's own file or notebook."""
    return _is_among_packages(Path(getattr(sys.modules.get(module), "__file__", None) or ""))


def _is_among_packages(path: Path) -> bool:
    return "site-packages" in path.parts or "dist-packages" in path.parts


class Sources:
    """The ``hashes`` of some modules and of all that they import, and the installed ``libraries`` there."""

    def __init__(self) -> None:
        self.hashes: set[str] = set()
        self.libraries: set[str] = set()
        self._visited: set[tuple[str, bool]] = set()

    def add_module(self, module: str, is_plug_in: bool = False) -> None:
        """Add the whole package that a module lies in. A plug-in's is read even if it is installed."""
        package = module.partition(".")[0]
        if is_ours_or_standard(package) or (package, is_plug_in) in self._visited:
            return
        self._visited.add((package, is_plug_in))
        for place in _locations(package):
            if _is_among_packages(place) and not is_plug_in:
                self._add_library(package, place)
            elif place.is_dir():
                for file in sorted([*place.rglob("*.py"), *place.rglob("*.so"), *place.rglob("*.pyd")]):
                    self._add_file(file, file.relative_to(place.parent).as_posix())
            else:
                self._add_file(place, place.name)

    def add_imports_of(self, code: types.CodeType) -> None:
        """Add the modules that some code imports."""
        self._add_imports(_imports_in(code), Path.cwd())

    def _add_library(self, package: str, place: Path) -> None:
        """Know a library by its first file, and by the installer's record of the hashes of the others."""
        self.libraries.add(package)
        first = place / "__init__.py" if place.is_dir() else place
        for file in [first, *place.parent.glob(f"{package}-*.dist-info/RECORD")]:
            self.hashes.add(f"{package} {file_hash(str(file))}")

    def _add_file(self, file: Path, name: str) -> None:
        content_hash = file_hash(str(file))
        self.hashes.add(f"{name} {content_hash}")
        if content_hash and file.suffix == ".py":
            self._add_imports(_imports_in_file(file, content_hash), file.parent)

    def _add_imports(self, imports: "_Imports", folder: Path) -> None:
        names = set(imports.names)
        if imports.computes_names:  # It could be any of the user's modules.
            folders = [folder, *map(Path, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))]
            own = [str(each) for each in folders if not _is_among_packages(each)]
            names.update(found.name for found in pkgutil.iter_modules(own))
        for name in sorted(names - {"__main__"}):
            self.add_module(name)


def _locations(package: str) -> list[Path]:
    """Return the folders of a top-level package, or the file of a lone module; nothing if there is none."""
    if module := sys.modules.get(package):
        folders, file = vars(module).get("__path__"), vars(module).get("__file__")
    elif package.isidentifier() and (spec := importlib.util.find_spec(package)):
        folders, file = spec.submodule_search_locations, spec.origin
    else:
        return []
    return [Path(place) for place in folders or [file] if place]


class _Imports(NamedTuple):
    """The modules that some code names, and whether it also imports by names that it works out."""

    names: frozenset[str]
    computes_names: bool


@functools.lru_cache(maxsize=4096)
def _imports_in_file(file: Path, content_hash: str) -> _Imports:
    """Read a file's imports. ``content_hash`` makes the cache miss once the file has changed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _imports_in(compile(file.read_bytes(), file, "exec"))
    except (SyntaxError, ValueError):  # Importing it would fail before it imported anything.
        return _Imports(frozenset(), False)


def _imports_in(code: types.CodeType) -> _Imports:
    names: set[str] = set()
    computes_names = False
    for block in nested_code(code):
        names.update(step.argval for step in dis.get_instructions(block) if step.opname == "IMPORT_NAME")
        if _IMPORTING_FUNCTIONS.intersection(block.co_names):
            computes_names = True
            names.update(constant for constant in block.co_consts if isinstance(constant, str))
    return _Imports(frozenset(names), computes_names)
