"""``wekalike list``."""

import sys

from wekalike.base.lookup import registry
from wekalike.base.options import OptionHandler
from wekalike.cli.help import operands_or_help
from wekalike.runtime.errors import OptionError, WekalikeError
from wekalike.runtime.text import table_lines

_GROUPS = ("classifiers", "filters", "evaluators", "searches")
_OTHERS = """Name your own as module:Class or file.py:Class, and any scikit-learn classifier in full, as in
sklearn.ensemble.RandomForestClassifier. "wekalike NAME -h" shows a scheme's options."""


class List(OptionHandler):
    """Usage: wekalike list [classifiers | filters | evaluators | searches]

    Lists the built-in schemes, and those of installed packages.
    """


def run(argv: list[str]) -> int:
    """Print each scheme's name and purpose, and its name in Weka or its package."""
    if (groups := operands_or_help(List(), argv)) is None:
        return 0
    if not set(groups) <= set(_GROUPS):
        raise OptionError(f"list takes {' or '.join(map(repr, _GROUPS))}, not {' '.join(groups)!r}")
    entries = [*registry.BUILT_IN, *sorted(registry.installed())]
    for group in groups or _GROUPS:
        print(f"{group.capitalize()}:")
        for entry in entries:
            if registry.plural(entry.role) == group:
                _show(entry)
        print()
    print(_OTHERS)
    return 0


def _show(entry: registry.Entry) -> None:
    origin = entry.weka_name or (entry.package and f"from {entry.package}")
    if entry.package and any(entry.name == built_in.name for built_in in registry.BUILT_IN):
        origin = f"{origin}; a built-in has this name, so call it {entry.target}"
    try:
        purpose = entry.load().globalInfo().partition("\n")[0].replace("`", "")
    except WekalikeError as error:
        print(f"wekalike: warning: the plug-in {entry.name} is broken: {error}", file=sys.stderr)
        purpose = "(cannot be loaded)"
    rows = [[f"  {entry.name}", purpose], ["", origin]] if origin else [[f"  {entry.name}", purpose]]
    print(*table_lines(rows, left=(0, 1), widths=(32, 0), gap=" "), sep="\n")
