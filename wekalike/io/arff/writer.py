"""Writing ARFF that reads back unchanged."""

from collections.abc import Iterator

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io.arff.header import header_text
from wekalike.io.arff.tokens import quoted
from wekalike.io.text.row_text import RowStyle, row_bytes
from wekalike.runtime import trust


def arff_bytes(data: Instances, decimals: int | None = None) -> Iterator[bytes]:
    """Yield the file in blocks of UTF-8."""
    data = _with_room_for_dates(data)
    yield header_text(data.relationName(), data.header).encode()
    yield from row_bytes(data, _style(decimals))


def bag_text(bag: Instances, decimals: int | None = None) -> str:
    """Return a bag's rows, one on each line."""
    return b"".join(row_bytes(bag, _style(decimals))).decode().removesuffix("\n")


def _style(decimals: int | None) -> RowStyle:
    return RowStyle(quoted, lambda bag: bag_text(bag, decimals), "?", ",", True, True, decimals)


def _with_room_for_dates(data: Instances) -> Instances:
    """Give an ISO pattern to each date attribute whose own would change a value."""
    dated = np.flatnonzero(data.header.mask("date")).tolist()
    if not dated:
        return data
    from wekalike.java import dates

    attributes = list(data.header.attributes)
    for column, cells in zip(dated, data.store.columns(dated), strict=True):
        old, known = attributes[column], np.unique(np.rint(cells[~np.isnan(cells)]))
        pattern, roomy = old.getDateFormat(), dates.iso_pattern(known)
        if pattern in dates.ISO_PATTERNS[dates.ISO_PATTERNS.index(roomy) :]:
            continue
        if not np.array_equal(dates.parse_dates(dates.format_dates(known, pattern), pattern), known):
            attributes[column] = Attribute.date(old.name(), roomy, weight=old.weight())
            trust.warn(
                "date pattern",
                f"The pattern {pattern!r} cannot hold the dates of {old.name()!r}, so {roomy!r} was used.",
            )
    return data.derive(Header(attributes))
