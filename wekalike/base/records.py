"""Records: what a built-in scheme has learned, in the form that model files hold.

A built-in keeps one record in its attribute ``learned``, and declares the record's class there::

    @record("zero-r", version=1)
    @dataclass(frozen=True)
    class Prior:
        prediction: Floats

        def check(self, header: Header) -> None:
            require_shape(self.prediction, (header.class_attribute.numValues(),), "prediction")

    class ZeroR(Classifier):
        learned: Prior

Saving and loading compare each field with its annotation, and then call ``check``, if there is one, with
the scheme's header. ``check`` covers what annotations cannot say: shapes, and the ranges of indices. Kernels
do not check their bounds, so it must cover every index that a kernel follows. A record calls ``check`` on
the records inside it, since only it knows which header they describe.

Annotations may use bool, int, float, str, None, Literal, unions, list, tuple, dict, the array types of
`wekalike.runtime.arrays` or ``NDArray[np.int32]``, and classes: records, schemes, Header and Instances.
They are read at run time, so they cannot name something imported under ``TYPE_CHECKING``. Whatever can
be worked out from the fields belongs in a `functools.cached_property`, which is not stored.
"""

import dataclasses
import functools
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from wekalike.base.storable import field_values, register_tag
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import extremes
from wekalike.runtime.errors import SchemeError

C = TypeVar("C", bound=type)

RECORDS: dict[str, type] = {}

# The classes whose instances may stand in a field with one of these annotations.
_SCALARS: dict[Any, tuple[type, ...]] = {
    bool: (bool, np.bool_),
    int: (int, np.integer),
    float: (float, int, np.floating, np.integer),
}


class RecordError(ValueError):
    """A record's fields are not what its class declares, or do not fit each other."""


class RecordFormat(NamedTuple):
    """How a record's class is named in model files."""

    tag: str
    version: int


def record(tag: str, *, version: int) -> Callable[[C], C]:
    """Mark a frozen dataclass as a record, stored under a ``tag`` that no other record has.

    Once a record has been released, a change to its fields needs a higher ``version`` and an upgrade.
    """

    def mark(cls: C) -> C:
        if not getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
            raise SchemeError(f"the record {cls.__name__} needs @dataclass(frozen=True) on the line below")
        register_tag(RECORDS, tag, cls)
        cls._record_format = RecordFormat(tag, version)  # type: ignore[attr-defined]
        return cls

    return mark


def record_format(cls: type) -> RecordFormat | None:
    """Return the tag and version of a record's class, or None for any other class."""
    return vars(cls).get("_record_format")


def make_record(cls: type, fields: dict[str, Any]) -> Any:
    """Return a record of class ``cls``. Raise `RecordError` for a missing, unknown or mistyped field."""
    _check_fields(cls, fields)
    return cls(**fields)


def check_fields(instance: object) -> None:
    """Raise `RecordError` unless each field of a record has the type of its annotation."""
    _check_fields(type(instance), field_values(instance))


def check_against(instance: object, header: Header) -> None:
    """Run a record's own ``check`` against a scheme's header. Any other value passes."""
    if record_format(type(instance)) and hasattr(instance, "check"):
        instance.check(header)


def require(condition: object, fault: str) -> None:
    """Raise `RecordError` with the message ``fault`` unless ``condition`` is true."""
    if not condition:
        raise RecordError(fault)


def require_shape(array: np.ndarray[Any, Any], shape: Sequence[int | None], name: str) -> None:
    """Require the array in the field ``name`` to have ``shape``, in which None allows any length."""
    fits = array.ndim == len(shape) and all(
        expected in (None, length) for expected, length in zip(shape, array.shape, strict=True)
    )
    require(fits, f"{name} has the shape {array.shape}, not {tuple(shape)}")


def require_indices(indices: Any, stop: Any, name: str, *, start: int = 0) -> None:
    """Require ``start <= index < stop`` for each of ``indices``. ``stop`` may give one bound per index."""
    indices = np.asarray(indices)
    require(((indices >= start) & (indices < stop)).all(), f"{name} holds an index that is out of range")


def require_type(value: object, annotation: Any, name: str) -> None:
    """Require the value of the field ``name`` to have the type that ``annotation`` describes."""
    if not _has_type(value, annotation):
        found = f"an array of {value.dtype}" if isinstance(value, np.ndarray) else type(value).__name__
        raise RecordError(f"{name} has the wrong type: {found}")


@functools.cache
def field_types(cls: type) -> dict[str, Any]:
    """Return the annotation of each field of a record's class."""
    annotations = typing.get_type_hints(cls)
    return {field.name: annotations[field.name] for field in dataclasses.fields(cls)}


def _check_fields(cls: type, fields: dict[str, Any]) -> None:
    annotations = field_types(cls)
    for name in fields:
        require(name in annotations, f"{cls.__name__} has no field {name!r}")
    for name, annotation in annotations.items():
        require(name in fields, f"{cls.__name__}.{name} is missing")
        require_type(fields[name], annotation, f"{cls.__name__}.{name}")


def _has_type(value: Any, annotation: Any) -> bool:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if hasattr(origin, "__value__"):  # Newer numpy declares NDArray with a ``type`` statement.
        return _has_type(value, typing.cast(Any, origin).__value__[arguments])
    if origin is None:
        if isinstance(value, bool) and annotation in (int, float):
            return False
        if annotation is Instances:
            return isinstance(value, Instances) and _has_sound_cells(value)
        return isinstance(value, _SCALARS.get(annotation, annotation))
    if origin in (typing.Union, types.UnionType):
        return any(_has_type(value, choice) for choice in arguments)
    if origin is typing.Literal:
        return any(type(value) is type(choice) and value == choice for choice in arguments)
    if not isinstance(value, origin):
        return False
    if origin is np.ndarray:
        [scalar] = typing.get_args(arguments[1])  # ndarray[shape, dtype[scalar]]
        return value.dtype.isnative and np.issubdtype(value.dtype, typing.get_origin(scalar) or scalar)
    if origin is dict:
        return _all_have_type(value, arguments[0]) and _all_have_type(value.values(), arguments[1])
    if origin is tuple and arguments[-1] is not Ellipsis:
        return len(value) == len(arguments) and all(map(_has_type, value, arguments))
    return _all_have_type(value, arguments[0])


def _has_sound_cells(data: Instances) -> bool:
    """Tell whether every nominal cell is the position of a label or missing."""
    nominal = data.header.mask("nominal")
    lowest, highest = extremes(data.store)
    is_outside = (lowest[nominal] < 0) | (highest[nominal] > data.header.label_counts[nominal] - 1)
    return not is_outside.any()


def _all_have_type(values: Any, annotation: Any) -> bool:
    return all(type(value) is annotation or _has_type(value, annotation) for value in values)
