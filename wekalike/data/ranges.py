"""Weka's attribute ranges, such as ``1,3-5,last``. Attribute names work too."""

import re
from collections.abc import Iterator

from wekalike.data.header import Header
from wekalike.runtime.errors import OptionError, suggestion


def column_of(text: str, header: Header) -> int:
    """Return the position from 0 of one attribute, given as a number from 1, first, last or a name."""
    position = find_column(text, header)
    if position is None:
        raise OptionError(
            f"{text!r} is not an attribute.{suggestion(text, header.names)} "
            f"Give a name, first, last, or a number from 1 to {len(header)}."
        )
    return position


def columns_of(text: str, header: Header) -> list[int]:
    """Return the positions from 0 in a range, in the order listed and without repeats."""
    rising = (span if span.step > 0 else span[::-1] for span in listed_columns(text, header))
    return list(dict.fromkeys(position for span in rising for position in span))


def listed_columns(text: str, header: Header) -> Iterator[range]:
    """Yield the positions from 0 of each item in a range, as written: ``3-1`` runs backwards."""
    if not text.strip():
        return
    for item in [text] if "," in text and text in header.positions else text.split(","):
        ends = [find_column(end, header) for end in item.split("-", 2)]
        if len(ends) == 2 and ends[0] is not None and ends[1] is not None and not _is_name(item, header):
            step = 1 if ends[0] <= ends[1] else -1
            yield range(ends[0], ends[1] + step, step)
        else:
            position = column_of(item, header)
            yield range(position, position + 1)


def looks_like_range(text: str) -> bool:
    """Tell whether a text that is no attribute's name could be a range."""
    return "," in text or "-" in text or text.isdigit() or text in ("first", "last")


def _is_name(item: str, header: Header) -> bool:
    """Tell whether an item with a dash is one attribute's name. Weka's own reading comes first."""
    is_wekas = re.fullmatch(r"\s*(\d+|first|last)-(\d+|first|last)\s*", item, re.IGNORECASE)
    return not is_wekas and item.strip() in header.positions


def find_column(text: str, header: Header) -> int | None:
    """As `column_of`, but return None for a text that is no attribute."""
    word = text.strip().lower()
    number = {"first": 1, "last": len(header)}.get(word, int(word) if re.fullmatch("[0-9]{1,9}", word) else 0)
    if 1 <= number <= len(header):
        return number - 1
    return header.positions.get(text, header.positions.get(text.strip()))
