"""Weka's attribute ranges, such as ``1,3-5,last``. Attribute names work too."""

import re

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
    if not text.strip():
        return []
    if "," in text and text in header.positions:
        return [header.positions[text]]
    found: list[int] = []
    for item in text.split(","):
        ends = [find_column(end, header) for end in item.split("-", 2)]
        if len(ends) == 2 and ends[0] is not None and ends[1] is not None and not _is_name(item, header):
            found += range(min(ends[0], ends[1]), max(ends[0], ends[1]) + 1)
        else:
            found.append(column_of(item, header))
    return list(dict.fromkeys(found))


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
