"""A scheme's state as JSON and array bytes, and back.

None, booleans, numbers and strings stand for themselves. Any other value is a list that starts with
its kind. Attributes, headers and arrays are often shared, so each is written once, in a table.
"""

import collections
import dataclasses
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from wekalike.base.lookup import registry
from wekalike.base.records import (
    RECORDS,
    RecordError,
    check_fields,
    make_record,
    record_format,
    require,
    require_shape,
    require_type,
)
from wekalike.base.scheme import Scheme
from wekalike.base.storable import STORABLE, field_values, storable_tag
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, Sparse, make_csr
from wekalike.io.models.state import State, UnknownPart, scheme_from, state_of
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import SchemeError
from wekalike.runtime.trust import Concern

_PLAIN = {type(None), bool, int, float, str}
_SEQUENCES: dict[str, type] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_MAPPINGS: dict[str, type] = {
    kind.__name__: kind for kind in (dict, collections.Counter, collections.OrderedDict)
}
_FACTORIES: dict[str, type] = {"int": int, "float": float, **_SEQUENCES, **_MAPPINGS}


def _are_plain(items: Iterable[Any]) -> bool:
    return _PLAIN.issuperset(map(type, items))


class Encoder:
    """Turns one scheme into a document, and gathers its arrays' bytes in ``buffers``."""

    def __init__(self) -> None:
        self.buffers: list[bytes] = []
        self._tables: dict[str, list[Any]] = {"attributes": [], "headers": [], "arrays": []}
        self._places: dict[int, tuple[int, Any]] = {}

    def document(self, scheme: Scheme) -> dict[str, Any]:
        """Return the scheme and the tables, or raise a `SchemeError` that names what cannot be saved."""
        try:
            return {"scheme": self._value(scheme, scheme.title()), **self._tables}
        except RecordError as error:
            raise SchemeError(f"{scheme.title()} cannot be saved: {error}") from error
        except RecursionError:
            raise SchemeError(
                f"{scheme.title()} cannot be saved: its state refers to itself, or is nested hundreds deep"
            ) from None

    def _value(self, value: Any, where: str) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind in _SEQUENCES.values():
            return [kind.__name__, self._items(value, where)]
        if kind in _MAPPINGS.values():
            return [kind.__name__, self._items(value, where), self._items(value.values(), where)]
        if kind is collections.defaultdict and value.default_factory in _FACTORIES.values():
            return ["defaultdict", value.default_factory.__name__, self._value(dict(value), where)]
        if kind is np.ndarray and value.dtype.kind == "O":
            return ["objects", value.shape, self._items(value.ravel(), where)]
        if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufU":
            return ["array" if kind is np.ndarray else "scalar", self._shared("arrays", value, self._array)]
        if kind is Attribute:
            return ["attribute", self._shared("attributes", value, self._attribute), value.index()]
        if kind is Header:
            return ["header", self._shared("headers", value, self._header)]
        if kind is Concern:
            return ["concern", *value]
        if kind is Instances:
            return self._instances(value, where)
        if isinstance(value, Scheme):
            return self._scheme(value)
        if stored_as := record_format(kind):
            check_fields(value)
            return ["record", *stored_as, self._fields(field_values(value), where)]
        if tag := storable_tag(kind):
            return ["dataclass", tag, self._fields(field_values(value), where)]
        raise SchemeError(
            f"{where} cannot be saved: it holds a {kind.__name__}, and a model file holds data only. "
            "Use numbers, text, lists, dicts, numpy arrays or dataclasses marked @storable, or do not save."
        )

    def _items(self, items: Any, where: str) -> list[Any]:
        return list(items) if _are_plain(items) else [self._value(item, where) for item in items]

    def _fields(self, fields: dict[str, Any], where: str) -> dict[str, Any]:
        return {name: self._value(value, f"{where}.{name}") for name, value in fields.items()}

    def _scheme(self, scheme: Scheme) -> list[Any]:
        if not getattr(scheme, "savable", True):
            raise SchemeError(
                f"{scheme.title()} cannot be saved: its model is not data alone, and a model file holds "
                "nothing else. Leave out -d, and train and test in one run."
            )
        state, where = state_of(scheme), scheme.title()
        parts = {
            "options": self._fields(state.options, where),
            "header": self._value(state.header, where),
            "common": self._fields(state.common, where),
            "learned": self._value(state.learned, where),
            "attributes": self._fields(state.attributes, where),
            "untrained": self._value(state.untrained, where),
        }
        present = {name: part for name, part in parts.items() if part or name == "options"}
        return ["scheme", registry.stored_name(type(scheme)), present]

    def _shared(self, table: str, value: Any, describe: Callable[[Any], Any]) -> int:
        if id(value) not in self._places:
            self._tables[table].append(describe(value))
            self._places[id(value)] = len(self._tables[table]) - 1, value  # Kept, so that no id is reused.
        return self._places[id(value)][0]

    def _array(self, array: Any) -> list[Any]:
        # The memory order decides the order of a product's sums, and so its last bit.
        order = "F" if array.ndim > 1 and abs(array.strides[0]) < abs(array.strides[-1]) else "C"
        self.buffers.append(np.asarray(array).tobytes(order))  # type: ignore[arg-type]
        return [np.asarray(array).dtype.str, array.shape, order]

    def _attribute(self, attribute: Attribute) -> list[Any]:
        inner = [self._shared("attributes", item, self._attribute) for item in attribute.inner]
        detail = attribute.labels or attribute.getDateFormat() or inner
        return [attribute.name(), attribute.kind, float(attribute.weight()), detail, attribute.role]

    def _header(self, header: Header) -> list[Any]:
        declared = [self._shared("attributes", item, self._attribute) for item in header.declared.values()]
        guessed = sorted(header.guessed.intersection(header.names))
        return [header.names, list(header.declared), declared, int(header.class_index), guessed]

    def _instances(self, data: Instances, where: str) -> list[Any]:
        """Write a data set. Pools are shared with other data sets, so only the entries in use are kept."""
        pools = {}
        for column, pool in data.pools.items():
            cells = data.store.column(column)
            pools[column] = {int(cell): pool[int(cell)] for cell in np.unique(cells[~np.isnan(cells)])}
        store = data.store
        arrays = (
            [store.matrix]
            if isinstance(store, Dense)
            else [store.stored.data, store.stored.indices, store.stored.indptr, store.background]
        )
        return [
            "instances",
            *self._items([data.relationName(), data.header, data.weights, pools, arrays], where),
        ]


class Decoder:
    """Rebuilds a scheme. A document that makes no sense raises ValueError, TypeError or LookupError."""

    def __init__(self, document: dict[str, Any], buffer: memoryview, classes: Sequence[type]):
        self._document, self._classes = document, classes
        self._attributes: list[Attribute] = []
        for described in document["attributes"]:
            self._attributes.append(self._attribute(*described))
        self._headers = [self._header(*described) for described in document["headers"]]
        self._arrays = []
        for dtype, shape, order in document["arrays"]:
            if not re.fullmatch(r"[<>|][biufU]\d+", dtype):
                raise ValueError(f"array type {dtype}")
            cells = np.frombuffer(buffer, dtype, math.prod(map(int, shape)))
            self._arrays.append(cells.reshape(shape, order=order).copy(order))
            buffer = buffer[cells.nbytes :]

    def scheme(self) -> Scheme:
        """Return the scheme."""
        scheme = self.value(self._document["scheme"])
        if not isinstance(scheme, Scheme) or not isinstance(scheme.header, Header):
            raise ValueError("no trained scheme")
        return scheme

    def value(self, encoded: Any) -> Any:
        """Return the value that a piece of the document stands for."""
        match encoded:
            case None | bool() | int() | float() | str():
                return encoded
            case [kind, items] if kind in _SEQUENCES:
                return _SEQUENCES[kind](self._items(items))
            case [kind, keys, values] if kind in _MAPPINGS:
                return _MAPPINGS[kind](dict(zip(self._items(keys), self._items(values), strict=True)))
            case ["defaultdict", factory, items]:
                return collections.defaultdict(_FACTORIES[factory], self.value(items))
            case ["objects", shape, items]:
                return np.fromiter(self._items(items), object, len(items)).reshape(shape)
            case ["array", at]:
                return self._arrays[at]
            case ["scalar", at]:
                return self._arrays[at][()]
            case ["attribute", at, index]:
                return self._attributes[at].placed(index)
            case ["header", at]:
                return self._headers[at]
            case ["concern", str(topic), str(message)]:
                return Concern(topic, message)
            case ["instances", *parts]:
                return _instances(*map(self.value, parts))
            case ["scheme", str(name), parts]:
                # The class comes first, since importing it registers its records.
                return scheme_from(self.scheme_class(name), self._state(parts))
            case ["record", str(tag), int(version), fields]:
                return record_from(tag, version, self.fields(fields))
            case ["dataclass", str(tag), fields]:
                return _dataclass_from(tag, self.fields(fields))
        raise ValueError(f"unknown value {encoded!r:.60}")

    def fields(self, encoded: dict[str, Any]) -> dict[str, Any]:
        """Return the values of a JSON object, by name."""
        return {name: self.value(value) for name, value in encoded.items()}

    def _state(self, parts: dict[str, Any]) -> State:
        decoded = {
            name: self.fields(part) if isinstance(part, dict) else self.value(part)
            for name, part in parts.items()
        }
        return State(**decoded)  # type: ignore[arg-type]

    def _items(self, items: list[Any]) -> list[Any]:
        return items if _are_plain(items) else list(map(self.value, items))

    def _header(
        self, names: list[str], positions: list[int], entries: list[int], target: int, guessed: list[str]
    ) -> Header:
        declared = {at: self._attributes[entry] for at, entry in zip(positions, entries, strict=True)}
        if any(at < 0 or names[at] != attribute.name() for at, attribute in declared.items()):
            raise ValueError("an attribute is out of place")
        require_type(names, list[str], "a header's names")
        require(-1 <= target < len(names), "the class is out of place")
        return Header.of_names(names, declared, target).with_guessed(guessed)

    def _attribute(self, name: str, kind: str, weight: float, detail: Any, role: Any) -> Attribute:
        return self._attribute_of_kind(name, kind, weight, detail).with_role(role)

    def _attribute_of_kind(self, name: str, kind: str, weight: float, detail: Any) -> Attribute:
        if kind == "relational":
            return Attribute.relational(name, [self._attributes[at] for at in detail], weight=weight)
        if kind == "date":
            return Attribute.date(name, detail, weight=weight)
        if kind == "string":
            return Attribute.string(name, weight=weight)
        return Attribute(name, detail if kind == "nominal" else None, weight=weight)

    def scheme_class(self, name: str) -> type[Scheme]:
        """Return the class that the file calls ``name``, without importing anything that it names."""
        kind = registry.find_stored(name, self._classes)
        if kind is None and ":" not in name:
            raise UnknownPart(f"the model needs {name!r}, which this release lacks. Upgrade wekalike.")
        if kind is None:
            raise UnknownPart(
                f"the model needs the plug-in {name!r}, and loading never imports code by itself. Install "
                "it, import it first, or name it on the command line as file.py:Class."
            )
        return kind


def record_from(tag: str, version: int, fields: dict[str, Any]) -> Any:
    """Return the record with this tag, version and fields, or raise `RecordError` or `UnknownPart`."""
    if tag not in RECORDS or record_format(RECORDS[tag]) != (tag, version):
        raise UnknownPart(
            f"the model holds version {version} of the record {tag!r}, which this release cannot read. "
            "Upgrade wekalike."
        )
    return make_record(RECORDS[tag], fields)


def _dataclass_from(tag: str, fields: dict[str, Any]) -> Any:
    """Return a plug-in's dataclass. A field that is newer than the file gets its default."""
    if tag not in STORABLE:
        raise UnknownPart(f"the model holds a {tag!r}, which is unknown here. Upgrade what made it.")
    instance: Any = object.__new__(STORABLE[tag])
    for field in dataclasses.fields(instance):
        if field.name in fields:
            value = fields[field.name]
        elif field.default is not dataclasses.MISSING:
            value = field.default
        elif field.default_factory is not dataclasses.MISSING:
            value = field.default_factory()
        else:
            raise UnknownPart(
                f"the model's {tag!r} has no field {field.name!r}. Give that field a default, or train again."
            )
        object.__setattr__(instance, field.name, value)
    return instance


def _instances(
    name: str, header: Header, weights: Any, pools: dict[int, dict[int, Any]], arrays: list[Any]
) -> Instances:
    require_type([weights, arrays[0]], list[Floats], "a data set's cells or weights")
    store: Dense | Sparse = Dense(arrays[0])
    if len(arrays) > 1:
        store = Sparse(make_csr(arrays[0], arrays[1], arrays[2], len(header)), arrays[3])
        store.stored.check_format(full_check=True)
    require_shape(weights, store.shape[:1], "a data set's weights")
    require(store.shape[1] == len(header), "a data set's cells do not fit its header")
    for column, pool in pools.items():
        used = np.array(list(pool), dtype=float)
        cells, here = (
            (store.matrix[:, column], slice(None))
            if isinstance(store, Dense)
            else (store.stored.data, store.stored.indices == column)
        )
        cells[here] = np.where(np.isnan(cells[here]), np.nan, used.searchsorted(cells[here]))
    return Instances.from_store(
        name, header, store, weights, {at: [*pool.values()] for at, pool in pools.items()}
    )
