"""Importing a plug-in from a module or a file."""

import copyreg
import functools
import importlib
import importlib.util
import os
import sys
import traceback
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from wekalike.base.lookup.pluggable import defined
from wekalike.runtime import confinement
from wekalike.runtime.errors import OptionError, SchemeError, suggestion

_FILE_MODULE = "_wekalike_file_"
# The source that each module loaded from a file was made from.
_sources: dict[str, bytes] = {}
# The folders that are on the import path only because a plug-in lies in them.
_folders: set[str] = set()


def is_importable(package: str) -> bool:
    """Tell whether a top-level module exists, without importing it."""
    return package in sys.modules or (package.isidentifier() and bool(importlib.util.find_spec(package)))


def load(target: str) -> Any:
    """Return the object named ``module:Class`` or ``file.py:Class``, or say why that failed."""
    confinement.check_import(target)
    home, _, name = f"{target}:".rpartition(":") if target.endswith(".py") else target.rpartition(":")
    if not home.endswith(".py"):
        is_installed = is_importable(home.partition(".")[0])
        if os.path.isfile(f"{home}.py") and (not is_installed or os.getcwd() in _folders):
            home += ".py"
        elif not is_installed:
            raise OptionError(f"cannot load {target}: no module {home!r} is installed, and no file {home}.py")
    if home.endswith(".py") and not os.path.isfile(os.path.expanduser(home)):
        raise OptionError(f"cannot load {target}: there is no file {home}")
    try:
        module = _from_file(home) if home.endswith(".py") else importlib.import_module(home)
    except (Exception, SystemExit) as error:
        raise SchemeError(f"cannot load {target}: {failure(error)}") from error
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        own = [scheme.__name__ for scheme in defined() if scheme.__module__ == module.__name__]
        hint = suggestion(name, classes) or (f" Try {home}:{own[0]}." if own else "")
        fault = f"has no class {name!r}" if name else "needs a class name after it"
        raise OptionError(f"{home} {fault}.{hint}") from None


def failure(error: BaseException) -> str:
    """Describe an exception in one line, with the last place in the user's own code."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in frames
        if frame.f_globals.get("__name__", "").partition(".")[0]
        not in {"wekalike", "numpy", "scipy", "pandas", "sklearn", *sys.stdlib_module_names}
    ]
    return f"{type(error).__name__}: {error}{places[-1] if places else ''}"


def _from_file(name: str) -> ModuleType:
    """Run a file as a module: once, or again when it has changed."""
    path = os.path.abspath(os.path.expanduser(name))
    if _file_of("__main__") == path:
        return sys.modules["__main__"]
    key, source = f"{_FILE_MODULE}{zlib.crc32(os.fsencode(path)):08x}", Path(path).read_bytes()
    if _sources.get(key) != source:
        if os.path.dirname(path) not in sys.path:  # Like a script, it may import the files beside it.
            sys.path.append(os.path.dirname(path))
            _folders.add(os.path.dirname(path))
        _sources.pop(key, None)
        module = sys.modules[key] = ModuleType(key)
        module.__file__ = path
        exec(compile(source, path, "exec"), vars(module))
        _sources[key] = source
        for scheme in defined():
            if scheme.__module__ == key:
                pickle_by_name(scheme, load, address(scheme))
    return sys.modules[key]


def _file_of(module: str) -> str | None:
    path = getattr(sys.modules.get(module), "__file__", None)
    return os.path.abspath(path) if path and path.endswith(".py") else None


def address(scheme: type) -> str:
    """Return what `load` needs to find a class from another process."""
    has_no_name = scheme.__module__ == "__main__" or scheme.__module__.startswith(_FILE_MODULE)
    return f"{(has_no_name and _file_of(scheme.__module__)) or scheme.__module__}:{scheme.__qualname__}"


def pickle_by_name(scheme: type, find: Callable[[str], type], name: str) -> None:
    """Let objects of a class that cannot be imported travel to workers, which call ``find(name)``."""
    copyreg.pickle(scheme, lambda made: (_blank, (find, name), vars(made)))


def _blank(find: Callable[[str], type], name: str) -> Any:
    return object.__new__(find(name))
