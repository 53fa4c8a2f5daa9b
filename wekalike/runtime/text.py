"""Text for people to read."""

from collections.abc import Sequence


def listing(names: Sequence[str], most: int = 5) -> str:
    """Quote some names for a message: ``'a', 'b' and 3 more``."""
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
