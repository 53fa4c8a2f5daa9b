"""The flags that say how a command reads its data files."""

from typing import Any

from wekalike.base.ranges import column_of
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io import formats
from wekalike.io.options import ReadOptions, Request


class ReadingFlags(ReadOptions):
    """How to read data files."""

    def read(self, source: str, target: str | None = "last", like: Header | None = None) -> Instances:
        """Read a file, or ``"-"``. ``target`` is the text after ``-c``, or None for no class.

        A test file is read ``like`` the training header, which then also says what the class is.
        """
        if like is not None:
            return formats.read_as(source, Request(self, -1, like))
        pick = None if target is None else lambda header: column_of(target, header)
        return formats.read_as(source, Request(self, pick, None))

    def keywords(self) -> dict[str, Any]:
        """Return these settings as keywords for `wekalike.read`."""
        return {name: getattr(self, name) for name in ReadOptions.declared}
