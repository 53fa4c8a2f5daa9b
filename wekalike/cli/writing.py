"""The flags that say how a command writes data."""

from wekalike.base.options import Option
from wekalike.io.endings import FORMATS


def decimals_option() -> Option[int | None]:
    """Declare ``-decimal``."""
    help = "Round numbers to so many places in a text format. By default they read back unchanged."
    return Option[int | None](None, "-decimal", help, kind=int, minimum=0)


def output_format_option() -> Option[str | None]:
    """Declare ``-output-format``."""
    help = "The format to write, if the ending does not tell."
    return Option[str | None](None, "-output-format", help, choices=FORMATS, metavar="NAME")
