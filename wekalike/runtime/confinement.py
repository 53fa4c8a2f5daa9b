"""Limits on the files and the code that option text may name, for a process that takes it from a web page.

Options nest, so no check of the outer text can see every name in it. The checks are made instead at the two
places that all names pass: where an option takes its value, and where a plug-in is imported.
"""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from wekalike.runtime.errors import OptionError


class Limits(NamedTuple):
    """``places`` holds the real paths of readable folders and files, and ``plug_ins`` what may load."""

    places: tuple[str, ...]
    plug_ins: frozenset[str] = frozenset()

    def allows(self, path: str) -> bool:
        """Tell whether a path lies in one of the places, once its links are followed."""
        if "\0" in path:
            return False
        spellings = {os.path.realpath(path), os.path.realpath(os.path.expanduser(path))}
        return all(any(_is_within(real, place) for place in self.places) for real in spellings)

    def check_path(self, path: str) -> None:
        """Raise an `OptionError` unless the path is allowed."""
        if not self.allows(path):
            raise _out_of_bounds(path)


def _out_of_bounds(path: str) -> OptionError:
    return OptionError(
        f"{path!r} is outside the folder where the Explorer started. "
        "Upload the file, or start the Explorer in a folder that holds it."
    )


def _is_within(path: str, place: str) -> bool:
    return path == place or path.startswith(os.path.join(place, ""))


# This holds for the whole process, since a context variable would not reach every thread.
_in_force: Limits | None = None


@contextmanager
def confined(limits: Limits) -> Iterator[None]:
    """Enforce these limits in every thread for as long as the block lasts."""
    global _in_force
    before, _in_force = _in_force, limits
    try:
        yield
    finally:
        _in_force = before


def check_option(value: object, is_file: bool) -> None:
    """Refuse an option's value that names a file out of bounds. ``is_file`` says that it is declared as one.

    A plug-in need not declare which options are files, so any text or glob that names one counts too. A
    single character does not, since "/" may be a delimiter.
    """
    if _in_force is None:
        return
    if isinstance(value, str):
        if is_file:
            _in_force.check_path(value)
        if len(value) > 1 and "\0" not in value:
            for pattern in dict.fromkeys([glob.escape(value), value]):
                if not all(map(_in_force.allows, glob.iglob(os.path.expanduser(pattern)))):
                    raise _out_of_bounds(value)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            check_option(item, is_file)


def check_import(target: str) -> None:
    """Refuse to import ``module:Class`` or ``file.py:Class``, unless it was allowed beforehand."""
    if _in_force is not None and target not in _in_force.plug_ins:
        raise OptionError(
            f"the page cannot name Python code to import, such as {target!r}. Install the plug-in's "
            "package, or name it when you start: wekalike explore -plugin NAME"
        )
