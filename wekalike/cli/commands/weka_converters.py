"""Weka's loaders and savers, such as ``weka.core.converters.CSVLoader data.csv > data.arff``."""

from wekalike.base.options import OptionHandler, parse_flags
from wekalike.cli import help
from wekalike.cli.files import InputFile, OutputFile, check_files
from wekalike.cli.reading import ReadingFlags
from wekalike.cli.writing import decimals_option
from wekalike.io import formats
from wekalike.runtime.errors import OptionError

# CSVLoader's flags, and ours that mean the same.
_LOADER_FLAGS = {
    "-N": ["-as-nominal"],
    "-R": ["-as-numeric"],
    "-S": ["-as-string"],
    "-D": ["-as-date"],
    "-format": ["-date-format"],
    "-F": ["-delimiter"],
    "-M": ["-missing"],
    "-H": ["-header-line", "0"],
}


class _Saver(OptionHandler):
    """Usage: wekalike weka.core.converters.ArffSaver|CSVSaver -i IN -o OUT"""

    input = InputFile("-", "-i", "The file to read; - is standard input.")
    output = OutputFile("-", "-o", "The file to write; - is standard output.")
    decimals = decimals_option()

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "the saver"


def run(name: str, argv: list[str]) -> int:
    """Run ArffLoader, CSVLoader, ArffSaver or CSVSaver."""
    format = "csv" if name.startswith("CSV") else "arff"
    reading, saver = ReadingFlags(), _Saver()
    if help.asks_for_help(argv):
        loader = f"Usage: wekalike weka.core.converters.{name} FILE > OUT.arff"
        print(f"{help.describe(saver) if name.endswith('Saver') else loader}\n\n{help.flags(reading)}")
    elif name.endswith("Saver"):
        parse_flags(argv, [reading, saver])
        check_files(saver)
        formats.write(reading.read(saver.input, None), saver.output, format=format, decimals=saver.decimals)
    else:
        files: list[str] = []
        parse_flags([ours for token in argv for ours in _LOADER_FLAGS.get(token, [token])], [reading], files)
        if len(files) != 1:
            raise OptionError(f"{name} takes one file, and prints it as ARFF")
        check_files(reads=files)
        reading.format = format
        formats.write(reading.read(files[0], None), "-")
    return 0
