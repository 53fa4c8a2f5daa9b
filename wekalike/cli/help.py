"""Help text, made from the option declarations."""

import inspect
import textwrap
from collections.abc import Sequence
from typing import Any

from wekalike.base.lookup import registry
from wekalike.base.options import Option, OptionHandler, parse_flags
from wekalike.base.scheme import Scheme, SchemeOption
from wekalike.cli import HELP_FLAGS

_WIDTH = 100
_INDENT = " " * 26


def asks_for_help(argv: Sequence[str]) -> bool:
    """Tell whether a command line has -h, or another spelling of it."""
    return any(token in HELP_FLAGS for token in argv)


def operands_or_help(handler: OptionHandler, argv: list[str]) -> list[str] | None:
    """Set a command's flags and return its other arguments; or, if asked, print its help and return None."""
    if asks_for_help(argv):
        print(describe(handler))
        return None
    operands: list[str] = []
    parse_flags(argv, [handler], operands)
    return operands


def command_name(scheme: Scheme) -> str:
    """Return the shortest name that runs a scheme."""
    name = registry.full_name(type(scheme))
    return scheme.title() if name.startswith("weka.") else name


def describe(handler: OptionHandler) -> str:
    """Return a handler's description and its flags; then the flags of a classifier that it wraps."""
    about = handler.globalInfo() if isinstance(handler, Scheme) else inspect.cleandoc(handler.__doc__ or "")
    parts = [about.replace("`", ""), flags(handler)]
    for option in handler.declared.values():
        if isinstance(option, SchemeOption) and option.takes_rest:
            inner: Scheme = getattr(handler, option.name)
            parts.append(f"Options of {inner.title()}, which go after --:\n\n{flags(inner) or '  none'}")
    return "\n\n".join(part for part in parts if part)


def flags(handler: OptionHandler) -> str:
    """Return one paragraph for each flag."""
    return "\n".join(_paragraph(option) for option in handler.declared.values() if option.flag)


def _paragraph(option: Option[Any]) -> str:
    limits = (option.minimum, option.maximum, option.above, option.below)
    text = option.help
    if option.choices or any(limit is not None for limit in limits):
        text += f" It takes {option.allowed()}."
    if option.kind is not bool and isinstance(option.default, str | int | float) and option.default != "":
        text += f" Default: {option.default}."
    head = f"  {option.flag} {option.metavar}".rstrip()
    body = textwrap.fill(
        text, _WIDTH, initial_indent=_INDENT, subsequent_indent=_INDENT, break_on_hyphens=False
    )
    return head + body[len(head) :] if len(head) < len(_INDENT) - 1 else f"{head}\n{body}"
