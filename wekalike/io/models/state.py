"""Which parts of a scheme a model file holds, and how a scheme is rebuilt from them and checked.

`values` turns the parts into JSON and bytes.
"""

import functools
import inspect
import sys
import types
import typing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wekalike.base.guards.data_checks import InputRanges
from wekalike.base.lookup import registry
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption
from wekalike.base.records import check_against, require, require_type
from wekalike.base.scheme import Scheme, SchemeListOption, SchemeOption
from wekalike.base.specs import SpecOption
from wekalike.data.header import Header
from wekalike.runtime.errors import OptionError
from wekalike.runtime.trust import Concern


class Common(NamedTuple):
    """Something that a base class keeps about the training, for every scheme of one role."""

    attribute: str
    annotation: Any


# What the base classes keep beside a scheme's own record, by role and then by its name in the file.
# Where a file lacks an entry, the attribute has the default that its class gives it.
COMMON: dict[str, dict[str, Common]] = {
    "classifier": {
        "concerns": Common("concerns", tuple[Concern, ...]),
        "id_names": Common("id_names", tuple[str, ...]),
        "input_ranges": Common("input_ranges", InputRanges | None),
    },
    "filter": {
        "output_format": Common("_output_format", tuple[str, Header] | None),
    },
    # These are stored untrained, as the options of a classifier or filter.
    "evaluator": {},
    "search": {},
}
# Attributes that no file holds. A filter's queues have rows that are only passing through.
_TRANSIENT = {"filter": ("_waiting", "_ready")}


class UnknownPart(Exception):
    """The file needs a class, option or record that this process does not have."""


@dataclass
class State:
    """A scheme as a model file holds it. An untrained one, such as an option's value, has only options."""

    options: dict[str, Any]
    header: Header | None = None
    common: dict[str, Any] = field(default_factory=dict)
    # The record of a built-in, or of a plug-in that is a subclass of one.
    learned: Any = None
    # A plug-in's own attributes: as they are now, and as they were before its first training.
    attributes: dict[str, Any] = field(default_factory=dict)
    untrained: dict[str, Any] | None = None


def state_of(scheme: Scheme) -> State:
    """Return what a model file holds of a scheme, or raise `RecordError` if that could not be loaded."""
    kind = type(scheme)
    state = split_attributes(kind, vars(scheme) | scheme.option_values())
    if _record_type(kind) is not None:
        learned = state.attributes.pop("learned", None)
        state.learned = learned if _has_learned(kind, state) else None  # It may be from an earlier training.
    if is_built_in(kind):
        state.attributes, state.untrained = {}, None
    _check(kind, state)
    return state


def split_attributes(kind: type[Scheme], attributes: dict[str, Any]) -> State:
    """Sort the attributes of a scheme of class ``kind`` into options, common entries and the rest."""
    rest = {
        name: value
        for name, value in attributes.items()
        if name not in _TRANSIENT.get(kind.role, ())
        and not isinstance(getattr(kind, name, None), functools.cached_property)
    }
    common = COMMON[kind.role]
    return State(
        options={name: rest.pop(name) for name in kind.declared if name in rest},
        header=rest.pop("header", None),
        common={key: rest.pop(entry.attribute) for key, entry in common.items() if entry.attribute in rest},
        untrained=rest.pop("_untrained", None),
        attributes=rest,
    )


def scheme_from(kind: type[Scheme], state: State) -> Scheme:
    """Return the scheme of class ``kind`` that has this state, or raise `RecordError` or `UnknownPart`.

    An option that the state lacks is newer than the file, and has its default.
    """
    _check(kind, state)
    scheme = object.__new__(kind)
    # Not setattr: an option given as text may import a plug-in or read a file.
    attributes = vars(scheme)
    attributes.update(state.attributes, **state.options)
    if is_built_in(kind):
        _check_options(scheme, state.options)
    if state.header is not None:
        attributes["header"] = state.header
    if state.header is not None or state.untrained is not None:
        attributes["_untrained"] = state.untrained or {}
    for key, value in state.common.items():
        attributes[COMMON[kind.role][key].attribute] = value
    if state.learned is not None:
        attributes["learned"] = state.learned
    return scheme


def is_built_in(kind: type[Scheme]) -> bool:
    """Tell whether a class is one of ours, and so stores a record in place of its attributes."""
    return registry.built_in_entry(kind) is not None


def _record_type(kind: type[Scheme]) -> Any:
    """Return the annotation of ``learned`` in the nearest of our own classes that has one, or None."""
    for base in kind.__mro__:
        annotation = inspect.get_annotations(base).get("learned")
        if annotation is not None and base.__module__.startswith("wekalike."):
            # The class's other annotations may name things that only the type checker imports.
            holder = types.SimpleNamespace(__annotations__={"learned": annotation})
            return typing.get_type_hints(holder, vars(sys.modules[base.__module__]))["learned"]
    return None


def _has_learned(kind: type[Scheme], state: State) -> bool:
    if kind.role == "filter":  # It has its header from setInputFormat, but learns only from its first batch.
        return state.common.get("output_format") is not None
    return state.header is not None


def _check(kind: type[Scheme], state: State) -> None:
    name = kind.title()
    require_type(state.header, Header | None, f"{name}'s header")
    require(not (is_built_in(kind) and state.attributes), f"{name} has attributes beside its record")
    for key, value in state.common.items():
        if key not in COMMON[kind.role]:
            raise UnknownPart(f"the model holds a {key!r}, which this release lacks. Upgrade wekalike.")
        require_type(value, COMMON[kind.role][key].annotation, f"{name}'s {key}")
    if state.header is None:
        return
    if is_built_in(kind) and _has_learned(kind, state):
        require_type(state.learned, _record_type(kind) or type(None), f"{name}'s record")
    for value in (state.learned, *state.common.values()):
        check_against(value, state.header)


def _check_options(scheme: Scheme, options: dict[str, Any]) -> None:
    for name, value in options.items():
        if name not in scheme.declared:
            raise UnknownPart(
                f"the model's {scheme.title()} has the option {name!r}, which this release lacks. "
                "Upgrade wekalike."
            )
        fits = _option_fits(scheme, scheme.declared[name], value)
        require(fits, f"{scheme.title()}'s option {name} has a value that it does not take")


def _option_fits(scheme: Scheme, option: Option[Any], value: Any) -> bool:
    if value is None and option.default is None:
        return True
    if isinstance(option, SchemeOption | SchemeListOption):
        parts = value if isinstance(option, SchemeListOption) else [value]
        return all(isinstance(part, Scheme) and part.role == option.role for part in parts)
    if type(option) not in (Option, RangeOption, SpecOption):
        return True  # Its own conversion might import a module or read a file, which loading never does.
    try:
        if isinstance(option, SpecOption):  # A later release may spell the same helper with more flags.
            return isinstance(value, str) and option.parsed(value) is not None
        return bool(option.checked(scheme, value) == value)
    except OptionError:
        return False
