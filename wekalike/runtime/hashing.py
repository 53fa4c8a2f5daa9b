"""One hash for a value and all the code that it can reach.

The cache of compiled kernels and the store of an experiment both ask whether anything that a result
came from has changed since another process made it. The hash never depends on memory addresses, so
equal code has the same hash in every process.
"""

import functools
import hashlib
import os
import pickle
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

CODE_TYPES = (type, types.FunctionType, types.ModuleType)
_SCALARS = (str, bytes, int, float, complex, type(None), np.generic)
# These entries of a class say where it was written, or are derived from its other entries.
# From Python 3.14, __annotate_func__ encloses the class's whole namespace, and so leads back to them.
_CLASS_BOOKKEEPING = (
    "__module__",
    "__doc__",
    "__firstlineno__",
    "__slotnames__",
    "declared",
    "__annotate_func__",
    "__annotations_cache__",
)


class Hasher:
    """Walks the graph of objects behind one value. A subclass overrides `members` for types that it knows."""

    def hexdigest(self, root: Any) -> str:
        """Return the SHA-256 of ``root`` and of everything that it is made of."""
        digest = hashlib.sha256()
        visited: dict[int, tuple[int, object]] = {}  # Holding each object keeps its id from being reused.
        stack = [root]
        while stack:
            value = stack.pop()
            if isinstance(value, _SCALARS):
                token = repr(value)
            elif id(value) in visited:
                token = f"<again {visited[id(value)][0]}>"
            else:
                if not isinstance(value, tuple | frozenset):  # Python may or may not share equal ones.
                    visited[id(value)] = len(visited), value
                members = self.members(value)
                token = f"<{len(members)}>"
                stack.extend(reversed(members))
            digest.update(token.encode() + b"\n")
        return digest.hexdigest()

    def is_library(self, module: str) -> bool:
        """Tell whether a module's code is known by its name and version, and so need not be followed."""
        package = module.partition(".")[0]
        return package in sys.stdlib_module_names or package in ("numpy", "numba", "scipy")

    def members(self, value: Any) -> list[Any]:
        """Return the values that ``value`` is made of."""
        if isinstance(value, np.ndarray):
            cells = value.tolist() if value.dtype == object else hashlib.sha256(value.tobytes()).digest()
            return [value.shape, str(value.dtype), cells]
        if isinstance(value, list | tuple):
            return [type(value).__name__, getattr(value, "_fields", None), *value]
        if isinstance(value, dict):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, types.CodeType):
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        if isinstance(value, type) and type(value).__module__.startswith("numba."):
            jitclass = vars(value).get("class_type")  # Its name holds a memory address.
            if jitclass is not None:
                methods = [jitclass.jit_methods, jitclass.jit_static_methods, jitclass.jit_props]
                return [value.__name__, str(jitclass.struct), *methods]
        if isinstance(value, CODE_TYPES):
            return self._members_of_code(value)
        if isinstance(value, staticmethod | classmethod | functools.cached_property | property):
            return [getattr(value, name, None) for name in ("__func__", "func", "fget")]
        if function := compiled_function(value):
            # numba's own state holds a random id, and whatever has been compiled so far.
            return [function, getattr(value, "targetoptions", None)]
        try:
            state = value.__reduce_ex__(4)
        except (TypeError, ValueError, RuntimeError, pickle.PickleError):  # Such as a lock or an open file.
            return [type(value)]
        if isinstance(state, str):  # It is known by name, and may wrap a function.
            return [state, getattr(value, "__wrapped__", None)]
        return [list(part) if isinstance(part, Iterator) else part for part in state]

    def _members_of_code(self, value: Any) -> list[Any]:
        """Follow a module, class or function as it stands in memory, which also covers a notebook's."""
        name, module = value.__name__, module_of(value)
        if self.is_library(module):
            package = sys.modules.get(module.partition(".")[0])
            return [name, str(getattr(package, "__version__", ""))]
        if isinstance(value, types.ModuleType):
            return [name]  # The function that names a module follows the attributes that it uses.
        if isinstance(value, type):
            entries = [entry for entry in vars(value).items() if entry[0] not in _CLASS_BOOKKEEPING]
            return [name, value.__bases__, sorted(entries)]
        enclosed = [cell.cell_contents for cell in value.__closure__ or () if cell != types.CellType()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, self._globals_of(value)]

    def _globals_of(self, function: types.FunctionType) -> list[tuple[str, Any]]:
        """Return the globals that a function names, and the attributes that it names in their modules."""
        names = [
            name
            for code in nested_code(function.__code__)
            for name in code.co_names
            if not name.startswith("__")
        ]
        used, namespaces, modules = [], [function.__globals__], set()
        while namespaces:
            namespace = namespaces.pop()
            for name in filter(namespace.__contains__, dict.fromkeys(names)):
                value = namespace[name]
                used.append((name, value))
                is_new_module = isinstance(value, types.ModuleType) and value not in modules
                if is_new_module and not self.is_library(value.__name__):
                    modules.add(value)
                    namespaces.append(vars(value))
        return used


def module_of(value: Any) -> str:
    """Return the name of a module, or of the module that defines a class or function."""
    return value.__name__ if isinstance(value, types.ModuleType) else value.__module__ or ""


def compiled_function(value: Any) -> Any:
    """Return the Python function behind a kernel or one of numba's decorators; None for anything else."""
    home = type(value).__module__
    if home != "wekalike.runtime.kernels" and not home.startswith("numba."):
        return None
    if hasattr(value, "gufunc_builder"):
        return value.gufunc_builder.py_func
    return getattr(value, "__wrapped__", None)


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    """Yield a code object, and those of the functions, classes and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested_code(constant)


def file_hash(path: str | None) -> str | None:
    """Return the SHA-256 of a file, or None if that is no regular file."""
    if not (path and os.path.isfile(path)):
        return None
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
