"""Hashes of data sets and schemes. A stored result is used again only while both are unchanged."""

import functools
import hashlib
import os
import pickle
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from wekalike.base import registry
from wekalike.base.scheme import Scheme
from wekalike.data.attribute import Attribute
from wekalike.data.instances import Instances
from wekalike.data.storage import Sparse
from wekalike.runtime.threads import row_blocks
from wekalike.runtime.version import VERSION

_PLAIN = (str, bytes, int, float, complex, type(None), np.generic)
_CODE = (type, types.FunctionType, types.ModuleType)


def data_fingerprint(data: Instances) -> str:
    """Hash the attributes, the choice of class, the cells and the weights, but not the name."""
    digest = hashlib.sha256(repr([data.classIndex(), *map(_declaration, data.header.attributes)]).encode())
    store = data.store
    if isinstance(store, Sparse):
        parts = [store.stored.indptr, store.stored.indices, store.stored.data, store.background]
    else:
        parts = [store.matrix[rows] for rows in row_blocks(*store.shape)]
    for part in (*parts, data.weights):
        digest.update(np.ascontiguousarray(part, dtype="<f8").data)
    for _, pool in sorted(data.pools.items()):
        digest.update(repr([x if isinstance(x, str) else data_fingerprint(x) for x in pool]).encode())
    return digest.hexdigest()


def _declaration(attribute: Attribute) -> list[Any]:
    inner = [_declaration(member) for member in attribute.inner]
    return [attribute.name(), attribute.kind, attribute.labels, float(attribute.weight()), inner]


class SchemeTrace:
    """Follows all that a scheme is made of: its settings, the files that they name, and users' code.

    ``modules`` names the modules outside wekalike and the standard library whose code was met.
    """

    def __init__(self, scheme: Scheme):
        self.modules: set[str] = set()
        self._met: dict[int, tuple[int, object]] = {}  # Holding each object keeps its id from being reused.
        digest = hashlib.sha256(VERSION.encode())
        waiting: list[Any] = [scheme.makeCopy()]
        while waiting:
            value = waiting.pop()
            if isinstance(value, _PLAIN):
                mark = repr(value)
            elif id(value) in self._met:
                mark = f"<again {self._met[id(value)][0]}>"
            else:
                if not isinstance(value, tuple | frozenset):  # Python may or may not share equal ones.
                    self._met[id(value)] = len(self._met), value
                members = self._members(value)
                mark = f"<{len(members)}>"
                waiting.extend(reversed(members))
            digest.update(mark.encode() + b"\n")
        self.fingerprint = digest.hexdigest()

    def _members(self, value: Any) -> list[Any]:
        if isinstance(value, Scheme):
            return self._of_scheme(value)
        if isinstance(value, Instances):
            return [data_fingerprint(value)]
        if isinstance(value, np.ndarray):
            return [
                value.shape,
                str(value.dtype),
                value.tolist() if value.dtype == object else hashlib.sha256(value.tobytes()).digest(),
            ]
        if isinstance(value, list | tuple):
            return [type(value).__name__, *value]
        if isinstance(value, dict):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, types.CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, _CODE):
            return self._of_code(value)
        if isinstance(value, staticmethod | classmethod | functools.cached_property | property):
            return [getattr(value, name, None) for name in ("__func__", "func", "fget")]
        try:
            state = value.__reduce_ex__(4)
        except (TypeError, ValueError, RuntimeError, pickle.PickleError):  # Such as a lock or an open file.
            return [type(value)]
        if isinstance(state, str):  # It is known by name, and may wrap a function.
            return [state, getattr(value, "__wrapped__", None)]
        return [list(part) if isinstance(part, Iterator) else part for part in state]

    def _of_scheme(self, scheme: Scheme) -> list[Any]:
        from wekalike.base import plugins

        texts = [value for value in scheme.option_values().values() if isinstance(value, str)]
        # An option names a file by itself, or inside a nested option string.
        words = (word for text in texts for word in [text, *text.split(), *text.split('"')])
        files = list(filter(None, map(file_hash, words)))
        members = [registry.stored_name(type(scheme)), sorted(vars(scheme).items()), files]
        if registry.built_in_entry(type(scheme)):
            return members
        self.modules.add(type(scheme).__module__)
        return [*members, plugins.source(scheme), type(scheme)]

    def _of_code(self, value: Any) -> list[Any]:
        """A library is known by its version. Users' code is followed as it stands in memory."""
        is_module = isinstance(value, types.ModuleType)
        name, module = value.__name__, value.__name__ if is_module else value.__module__ or ""
        package = module.partition(".")[0]
        if package == "wekalike" or package in sys.stdlib_module_names:
            return [name]
        self.modules.add(module)
        if is_installed(module):
            return [name, str(getattr(sys.modules.get(package), "__version__", ""))]
        if is_module:
            code = (member for member in vars(value).values() if isinstance(member, _CODE))
            return [name, file_hash(getattr(value, "__file__", None)), *code]
        if isinstance(value, type):
            skipped = "__module__", "__doc__", "__firstlineno__", "__slotnames__", "declared"
            return [
                name,
                value.__bases__,
                sorted(item for item in vars(value).items() if item[0] not in skipped),
            ]
        if hasattr(value, "is_guarded"):
            return [name, value.__wrapped__]
        used = {key: value.__globals__[key] for key in _names(value.__code__) if key in value.__globals__}
        enclosed = [cell.cell_contents for cell in value.__closure__ or () if cell != types.CellType()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, used]


def is_installed(module: str) -> bool:
    """Tell whether a module came with a package, and is not a user's own file or notebook."""
    folders = (getattr(sys.modules.get(module), "__file__", None) or "").split(os.sep)
    return "site-packages" in folders or "dist-packages" in folders


def _names(code: types.CodeType) -> Iterator[str]:
    yield from (name for name in code.co_names if not name.startswith("__"))
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _names(inner)


def file_hash(path: str | None) -> str | None:
    """Return the SHA-256 of a file, or None if that is no regular file."""
    if not (path and os.path.isfile(path)):
        return None
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
