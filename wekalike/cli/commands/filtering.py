"""``wekalike FILTER ...``: pass a file, or a training and a test file, through a filter."""

from __future__ import annotations

import sys

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option, OptionHandler, parse_flags
from wekalike.base.ranges import RangeOption
from wekalike.cli import help
from wekalike.cli.files import InputFile, OutputFile, check_files
from wekalike.cli.reading import ReadingFlags
from wekalike.cli.writing import decimals_option, output_format_option
from wekalike.data.instances import Instances
from wekalike.evaluation.failures import explaining
from wekalike.io import formats
from wekalike.io.endings import output_format_of
from wekalike.runtime import trust
from wekalike.runtime.errors import DataError, OptionError


class FilterFlags(OptionHandler):
    """Where a filter reads and writes."""

    input = InputFile("-", "-i", "The data to learn from and to filter; - is standard input.")
    output = OutputFile("-", "-o", "Where the result goes; - is standard output.")
    target = Option[str | None](
        None,
        "-c",
        "The class, which most filters leave alone: a name, a number from 1, first, last or none.",
        metavar="COLUMN",
    )
    batch = Option(
        False, "-b", "Batch mode: also apply what was learned from -i to -r, and write that to -s."
    )
    second_input = InputFile[str | None](None, "-r", "With -b: the second file, such as test data.")
    second_output = OutputFile("-", "-s", "With -b: where the second result goes.")
    decimals = decimals_option()
    output_format = output_format_option()

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "the command line"

    def check(self) -> None:
        """Refuse flags that do not fit together, and formats that cannot be written."""
        if self.batch and self.second_input is None:
            raise OptionError("-b needs the second file: add -r FILE, and -s FILE for its result")
        if not self.batch and (self.second_input is not None or self.second_output != "-"):
            raise OptionError("-r and -s need -b, which applies what was learned from -i to a second file")
        if self.input == self.second_input == "-":
            raise OptionError("-i and -r cannot both read standard input")
        if self.input == "-" and sys.stdin.isatty():
            raise OptionError("there is no input: give -i FILE, or pipe the data in. -h lists the options.")
        for path in (self.output, self.second_output):
            output_format_of(path, self.output_format)


def run(filter: Filter, argv: list[str]) -> int:
    """Run a filter's command line."""
    flags, reading = FilterFlags(), ReadingFlags()
    if help.asks_for_help(argv):
        print(
            f"Usage: wekalike {help.command_name(filter)} -i IN -o OUT [options]\n\n"
            f"{help.describe(filter)}\n\n"
            f"Input and output:\n\n{help.flags(flags)}\n\nReading files:\n\n{help.flags(reading)}"
        )
        return 0
    parse_flags(argv, [flags, reading, filter])
    flags.check()
    check_files(flags, filter)
    data = reading.read(flags.input, None if flags.target == "none" else flags.target)
    second = None if flags.second_input is None else reading.read(flags.second_input, like=data.header)
    with explaining():
        filter.setInputFormat(data)
        results = [(filter.process(data), flags.output)]
        if second is not None:
            try:
                results.append((filter.process(second), flags.second_output))
            except DataError as error:
                raise type(error)(error.message, flags.second_input) from None
    if flags.target != "none":
        _warn_about_class(filter, data, results[0][0])
    for result, path in results:
        formats.write(result, path, format=flags.output_format, decimals=flags.decimals)
    return 0


def _warn_about_class(filter: Filter, data: Instances, result: Instances) -> None:
    """Warn if what the next command will take for the class has been changed or moved."""
    last = len(data.header) - 1
    name = data.header.names[last]
    ranges = [option for option in filter.declared.values() if isinstance(option, RangeOption)]
    chose_columns = any(getattr(filter, option.name) != option.default for option in ranges)
    if data.classIndex() < 0 and not chose_columns and _is_altered(name, data, result):
        trust.warn(
            "class filtered",
            f"There is no -c, so the last attribute, {name!r}, was changed like any other. If it is the "
            "class, add -c last; if not, -c none ends this warning.",
        )
    new_position = result.header.positions.get(name)
    if data.classIndex() in (-1, last) and new_position not in (None, len(result.header) - 1):
        assert new_position is not None
        trust.warn(
            "class moved",
            f"{name!r} is now attribute {new_position + 1}, and no longer the last. If it is the class, "
            f"give the next command -c {new_position + 1}.",
        )


def _is_altered(name: str, data: Instances, result: Instances) -> bool:
    """Tell whether an attribute got new values. Dropping it, or drawing rows, is no such change."""
    if name not in result.header.positions:
        return not set(result.header.names) <= set(data.header.names)
    if result.attribute(name) != data.attribute(name):
        return True
    old, new = data.attributeToDoubleArray(name), result.attributeToDoubleArray(name)
    if np.array_equal(old, new, equal_nan=True):
        return False
    # Rows that were only drawn or reordered hold no value that the old rows lack, unless gaps were filled.
    is_filled = len(old) == len(new) and np.isnan(old).any() and not np.isnan(new).any()
    return bool(is_filled or not np.isin(new[~np.isnan(new)], old).all())
