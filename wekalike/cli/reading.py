"""The flags that say how a command reads its data files."""

import functools
from typing import Any

from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.ranges import column_of
from wekalike.io import formats
from wekalike.io.options import ReadOptions, Request, Target


def target_of(text: str | None) -> Target:
    """Return the class that the text after ``-c`` stands for. "last" is the last column that is in use."""
    if text is None:
        return None
    return -1 if text == "last" else functools.partial(column_of, text)


class ReadingFlags(ReadOptions):
    """How to read data files."""

    def read(self, source: str, target: str | None = "last", like: Header | None = None) -> Instances:
        """Read a file, or ``"-"``. ``target`` is the text after ``-c``, or None for no class.

        A test file is read ``like`` the training header, which then also says what the class is.
        """
        if like is not None:
            return formats.read_as(source, Request(self, -1, like))
        return formats.read_as(source, Request(self, target_of(target), None))

    def keywords(self) -> dict[str, Any]:
        """Return these settings as keywords for `wekalike.read`."""
        return {name: getattr(self, name) for name in ReadOptions.declared}
