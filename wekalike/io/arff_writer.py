"""Writing ARFF that reads back unchanged."""

from collections.abc import Iterator

from wekalike.core.instances import Instances
from wekalike.io.arff_header import header_text
from wekalike.io.arff_tokens import quoted
from wekalike.io.row_text import Style, row_bytes


def arff_bytes(data: Instances, decimals: int | None = None) -> Iterator[bytes]:
    """Yield the file in blocks of UTF-8."""
    yield header_text(data.relationName(), data.header).encode()
    yield from row_bytes(data, _style(decimals))


def bag_text(bag: Instances, decimals: int | None = None) -> str:
    """Return a bag's rows, one on each line."""
    return b"".join(row_bytes(bag, _style(decimals))).decode().removesuffix("\n")


def _style(decimals: int | None) -> Style:
    return Style(quoted, lambda bag: bag_text(bag, decimals), "?", ",", True, True, decimals)
