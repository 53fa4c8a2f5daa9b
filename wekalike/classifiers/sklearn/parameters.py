"""An estimator's parameters as options: their flags, and their values as command-line text."""

import ast
import inspect
import sys
from typing import Any

import numpy as np

from wekalike.base.lookup import plugins
from wekalike.base.options import Option
from wekalike.runtime.errors import OptionError

_WORDS = {"true": True, "false": False, "inf": float("inf"), "nan": float("nan")}

# The command line's own flags that could also be a parameter's name. A test keeps this list complete.
COMMAND_WORDS = frozenset(
    {"boundary", "classifications", "cluster", "delimiter", "distribution", "encoding", "help", "html", "id"}
    | {"ignore", "jobs", "json", "missing", "pmml", "predictions", "runs", "toggle", "T", "group", "time"}
    | {"reasons", "sheet", "submission"}
)


class Parameter(Option[Any]):
    """An estimator's parameter. It takes any value, which the estimator checks when it is fitted."""

    def __init__(self, name: str, default: Any):
        # The commands also use most flags of one lower-case letter, such as -p.
        is_taken = name in COMMAND_WORDS or (len(name) == 1 and name.islower())
        flag = f"-param-{name}" if is_taken else f"-{name}"
        super().__init__(default, flag, f"The estimator's {name}.", kind=object, quiet=True, metavar="VALUE")
        # KNeighborsClassifier's "-weights distance" must work, and that estimator takes no row weights.
        self.overrides_command_flag = name == "weights"

    def parse(self, text: str) -> Any:
        """Read a literal or an estimator. Anything else is a word."""
        try:
            return _value(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return text

    def convert(self, value: Any) -> Any:
        """Take any value."""
        return value

    def tokens(self, value: Any) -> list[str]:
        """Return the flag and the value, unless that is the default."""
        if _text(value) == _text(self.default):
            return []
        is_word = isinstance(value, str) and value.isidentifier() and self.parse(value) == value
        return [str(self.flag), value if is_word else _text(value)]


def _value(node: ast.expr) -> Any:
    """Evaluate literals, names in modules, and calls that make an estimator or a splitter."""
    match node:
        case ast.Name(word):
            return _WORDS.get(word.lower(), word)
        case ast.List(items) | ast.Tuple(items):
            return (list if isinstance(node, ast.List) else tuple)(map(_value, items))
        case ast.Dict(keys, values):
            return {_value(key): _value(value) for key, value in zip(keys, values, strict=True) if key}
        case ast.Attribute(module, name):
            return plugins.load(f"{ast.unparse(module)}:{name}")
        case ast.Call(function, arguments, keywords):
            made = _value(function)
            if not isinstance(made, type) or not (
                hasattr(made, "get_params") or hasattr(made, "get_n_splits")
            ):
                raise OptionError(f"{ast.unparse(function)} is not the full name of an estimator class")
            return made(*map(_value, arguments), **{str(item.arg): _value(item.value) for item in keywords})
    return ast.literal_eval(node)


def _text(value: Any) -> str:
    """Write a value so that `_value` reads it back."""
    if isinstance(value, np.ndarray | np.generic):
        return _text(value.tolist())
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    if isinstance(value, tuple):
        return f"({','.join(map(_text, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return f"{{{','.join(f'{_text(key)}:{_text(item)}' for key, item in value.items())}}}"
    if isinstance(value, type) or inspect.isfunction(value):
        return public_name(value)
    if hasattr(value, "get_params"):
        defaults = default_parameters(type(value))
        given = {name: _text(item) for name, item in value.get_params(deep=False).items()}
        changed = [f"{name}={text}" for name, text in given.items() if text != _text(defaults.get(name))]
        return f"{public_name(type(value))}({','.join(changed)})"
    if hasattr(value, "get_n_splits"):
        return public_name(type(value)) + repr(value).removeprefix(type(value).__name__)
    return repr(value)


def public_name(thing: Any) -> str:
    """Return the shortest dotted name of a class or function."""
    parts = thing.__module__.split(".")
    homes = (".".join(parts[:end]) for end in range(1, len(parts)))
    exporters = (home for home in homes if vars(sys.modules[home]).get(thing.__name__) is thing)
    return f"{next(exporters, thing.__module__)}.{thing.__qualname__}"


def default_parameters(estimator_class: type) -> dict[str, Any]:
    """Return each parameter of an estimator class with its default, or None if it has none."""
    try:
        return dict(estimator_class().get_params(deep=False))
    except TypeError:  # Such as Pipeline, which must be given its steps.
        parameters = inspect.signature(estimator_class).parameters.values()
        return {p.name: None if p.default is p.empty else p.default for p in parameters}
