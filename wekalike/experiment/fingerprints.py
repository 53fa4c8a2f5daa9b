"""Hashes of data sets and schemes. A stored result is used again only while both are unchanged."""

import hashlib
import os
import re
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from wekalike.base.lookup import registry
from wekalike.base.scheme import Scheme
from wekalike.data.attribute import Attribute
from wekalike.data.instances import Instances
from wekalike.data.storage import Sparse
from wekalike.data.table import FoldKeys
from wekalike.experiment.sources import Sources, is_installed, is_ours_or_standard
from wekalike.runtime.hashing import CODE_TYPES, Hasher, file_hash, module_of
from wekalike.runtime.parallel.threads import row_blocks
from wekalike.runtime.version import VERSION


def data_fingerprint(data: Instances) -> str:
    """Hash the attributes, the choice of class, the cells, weights and fold keys, but not the name."""
    digest = hashlib.sha256(repr([data.classIndex(), *map(_declaration, data.header.attributes)]).encode())
    store = data.store
    if isinstance(store, Sparse):
        parts = [store.stored.indptr, store.stored.indices, store.stored.data, store.background]
    else:
        parts = [store.matrix[rows] for rows in row_blocks(*store.shape)]
    for part in (*parts, data.weights):
        digest.update(np.ascontiguousarray(part, dtype="<f8").data)
    for kind, key in zip(FoldKeys._fields, data.fold_keys or (), strict=False):
        if key is not None:
            digest.update(kind.encode() + key.codes.astype("<i8").tobytes())
    for _, pool in sorted(data.pools.items()):
        digest.update(repr([x if isinstance(x, str) else data_fingerprint(x) for x in pool]).encode())
    return digest.hexdigest()


def _declaration(attribute: Attribute) -> list[Any]:
    inner = [_declaration(member) for member in attribute.inner]
    role = [] if attribute.role == "input" else [attribute.role]  # Stored hashes have no role for an input.
    return [attribute.name(), attribute.kind, attribute.labels, float(attribute.weight()), inner, *role]


class SchemeTrace(Hasher):
    """The ``fingerprint`` of a scheme: its settings, the files that they name, and users' code.

    Code is followed as it stands in memory, and then through the files that it may import.
    ``modules`` names the modules outside wekalike and the standard library that were met.
    """

    def __init__(self, scheme: Scheme):
        self.modules: set[str] = set()
        self._sources = Sources()
        in_memory = self.hexdigest([VERSION, scheme.makeCopy()])
        self.fingerprint = Hasher().hexdigest([in_memory, sorted(self._sources.hashes)])
        self.modules |= self._sources.libraries

    def is_library(self, module: str) -> bool:
        """Follow only the code that users wrote themselves."""
        return is_ours_or_standard(module) or is_installed(module)

    def members(self, value: Any) -> list[Any]:
        """Return the values that ``value`` is made of, and note the modules that it comes from."""
        if isinstance(value, Scheme):
            return self._members_of_scheme(value)
        if isinstance(value, Instances):
            return [data_fingerprint(value)]
        if not isinstance(value, CODE_TYPES) or is_ours_or_standard(module := module_of(value)):
            return super().members(value)
        self.modules.add(module)
        self._sources.add_module(module, is_plug_in=isinstance(value, type) and issubclass(value, Scheme))
        if is_installed(module):
            return super().members(value)
        if isinstance(value, types.ModuleType):
            return [value.__name__, *(each for each in vars(value).values() if isinstance(each, CODE_TYPES))]
        if isinstance(value, types.FunctionType):
            if hasattr(value, "is_guarded"):  # The base class has wrapped a plug-in's method.
                return [value.__name__, vars(value)["__wrapped__"]]
            if not getattr(sys.modules.get(module), "__file__", None):  # It was typed into a notebook.
                self._sources.add_imports_of(value.__code__)
        return super().members(value)

    def _members_of_scheme(self, scheme: Scheme) -> list[Any]:
        names = dict.fromkeys(_possible_paths([scheme.option_values(), vars(scheme)]))
        names |= dict.fromkeys(scheme.files_read())
        files = sorted({found for name in names if (found := file_hash(os.path.expanduser(name)))})
        members = [registry.stored_name(type(scheme)), sorted(vars(scheme).items()), files]
        if registry.built_in_entry(type(scheme)):
            return members
        self.modules.add(type(scheme).__module__)
        return [*members, type(scheme), getattr(scheme, "estimator_class", None)]


def _possible_paths(value: Any, depth: int = 4) -> Iterator[str]:
    """Yield the texts in a setting that may name a file: alone, in a list, or in a nested option string."""
    if isinstance(value, os.PathLike):
        yield os.fsdecode(value)
    elif isinstance(value, str):
        yield from [value, *value.split(), *re.split(r"""\s*["',;=]\s*""", value), *value.split(os.pathsep)]
    elif isinstance(value, dict | list | tuple) and depth:
        for member in value.values() if isinstance(value, dict) else value:
            yield from _possible_paths(member, depth - 1)
