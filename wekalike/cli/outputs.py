"""The flags for writing data, and checking where a command will write before it starts any long work."""

import os
from collections.abc import Iterable, Mapping

from wekalike.base.options import Option
from wekalike.io.options import FORMATS
from wekalike.runtime.errors import DataError, OptionError


def decimals_option() -> Option[int | None]:
    """Declare ``-decimal``."""
    help = "Round numbers to so many places in a text format. By default they read back unchanged."
    return Option[int | None](None, "-decimal", help, kind=int, minimum=0)


def output_format_option() -> Option[str | None]:
    """Declare ``-output-format``."""
    help = "The format to write, if the ending does not tell."
    return Option[str | None](None, "-output-format", help, choices=FORMATS, metavar="NAME")


def check_outputs(outputs: Mapping[str, str | None], inputs: Iterable[str | None]) -> None:
    """Refuse a path, given by flag, that cannot be written or that would replace another of the files."""
    taken = {os.path.realpath(path): "an input" for path in inputs if path not in (None, "-") and path}
    for flag, path in outputs.items():
        if path is None or path == "-":
            continue
        real = os.path.realpath(path)
        if os.path.isdir(real):
            raise DataError(f"this is a folder, but {flag} needs the name of a file", path)
        if os.path.exists(path) and not os.path.isfile(path):  # A pipe or a device.
            continue
        if real in taken:
            raise OptionError(
                f"{flag} would replace {path}, which is also {taken[real]}. Choose another name."
            )
        if not os.access(os.path.dirname(real), os.W_OK | os.X_OK):
            problem = "is not writable" if os.path.isdir(os.path.dirname(real)) else "does not exist"
            raise DataError(f"cannot write the file for {flag}: its folder {problem}", path)
        taken[real] = f"the file for {flag}"
