"""Weka's loaders and savers, such as ``weka.core.converters.CSVLoader data.csv > data.arff``."""

from collections.abc import Sequence
from typing import ClassVar

from wekalike.base.options import Option, OptionHandler, parse_flags
from wekalike.base.ranges import RangeOption
from wekalike.cli import help
from wekalike.cli.files import InputFile, OutputFile, check_files
from wekalike.cli.reading import ReadingFlags
from wekalike.cli.writing import decimals_option
from wekalike.data.attribute import Attribute
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.data.ranges import columns_of
from wekalike.io import formats, text_directory
from wekalike.io.csv.writer import CsvLayout
from wekalike.io.options import Request
from wekalike.runtime.errors import OptionError


class _Converter(OptionHandler):
    """A converter's own flags. Its docstring is its usage."""

    def handlers(self) -> list[OptionHandler]:
        """Return all that take flags from the command line, this one last."""
        return [self]

    def convert(self, files: list[str]) -> None:
        """Do the job. ``files`` are the words that were no flags."""
        raise NotImplementedError


class _FileConverter(_Converter):
    """A converter that also takes the usual flags for reading a data file."""

    def __init__(self) -> None:
        super().__init__()
        self.reading = ReadingFlags()

    def handlers(self) -> list[OptionHandler]:
        return [self.reading, self]


class ArffLoader(_FileConverter):
    """Usage: wekalike weka.core.converters.ArffLoader FILE > OUT.arff"""

    def convert(self, files: list[str]) -> None:
        """Print the file as ARFF."""
        if len(files) != 1:
            raise OptionError(f"{self.title()} takes one file, and prints it as ARFF")
        check_files(reads=files)
        formats.write(self.load(files[0]), "-")

    def load(self, path: str) -> Instances:
        """Read the file."""
        self.reading.format = "arff"
        return self.reading.read(path, None)


class _LabelsOption(Option[list[tuple[str, list[str]]]]):
    """Each use of the flag gives a range of columns and their labels."""

    repeatable = True

    def read(
        self, handler: OptionHandler, texts: Sequence[str], after: Sequence[str]
    ) -> list[tuple[str, list[str]]]:
        declared = []
        for text in texts:
            columns, _, labels = text.partition(":")
            if not (columns.strip() and labels.strip(", ")):
                raise OptionError(
                    f"-L needs columns, a colon and labels, as in 1,4-6:red,green, not {text!r}"
                )
            declared.append((columns, [label.strip() for label in labels.split(",") if label.strip()]))
        return declared


class CSVLoader(ArffLoader):
    """Usage: wekalike weka.core.converters.CSVLoader FILE > OUT.arff"""

    # -B is the number of rows from which Weka guesses the types. We look at all rows.
    idle_flags: ClassVar[dict[str, int]] = {"-B": 1}

    no_header = Option(False, "-H", "No row names the columns.")
    nominal = RangeOption("", "-N", "Columns to use as labels.")
    numeric = RangeOption("", "-R", "Columns to use as numbers.")
    string = RangeOption("", "-S", "Columns to use as free text.")
    date = RangeOption("", "-D", "Columns to read as dates.")
    date_format = Option("", "-format", "The Java pattern of the dates.", metavar="PATTERN")
    delimiter = Option("", "-F", r"The character between cells; \t is a tab.", metavar="CHAR")
    missing = Option("", "-M", "The text that means a missing value.")
    labels = _LabelsOption([], "-L", "Columns and their labels in order, as in 1,4-6:red,green. Repeatable.")
    enclosures = Option("\",'", "-E", "The characters that may enclose a cell, with commas between.")

    def load(self, path: str) -> Instances:
        """Read the file, with Weka's flags in place of ours that mean the same."""
        reading = self.reading
        for name in ("nominal", "numeric", "string", "date", "date_format", "delimiter", "missing"):
            setattr(reading, name, getattr(self, name) or getattr(reading, name))
        reading.format = "csv"
        reading.header_line = 0 if self.no_header else reading.header_line
        reading.nominal = ",".join(filter(None, [reading.nominal, *(columns for columns, _ in self.labels)]))
        request = Request(reading, None, None, enclosures=self._enclosing_characters())
        return self._with_declared_labels(formats.read_as(path, request))

    def _enclosing_characters(self) -> str:
        marks = list(filter(None, map(str.strip, self.enclosures.split(","))))
        if any(len(mark) > 1 or not mark.isascii() or mark.isalnum() or mark == "\\" for mark in marks):
            raise OptionError(
                f"-E needs single signs with commas between, as in \",' , not {self.enclosures!r}"
            )
        return "".join(marks)

    def _with_declared_labels(self, data: Instances) -> Instances:
        """Put the labels of -L first. As in Weka, the column's other labels follow them."""
        declared = {}
        for columns, labels in self.labels:
            for column in columns_of(columns, data.header):
                old = data.attribute(column)
                declared[column] = Attribute(old.name(), dict.fromkeys([*labels, *old.labels]))
        return match(data, data.header.replacing(declared)) if declared else data


class ArffSaver(_FileConverter):
    """Usage: wekalike weka.core.converters.ArffSaver -i IN -o OUT"""

    input = InputFile("-", "-i", "The file to read; - is standard input.")
    output = OutputFile("-", "-o", "The file to write; - is standard output.")
    decimals = decimals_option()

    def convert(self, files: list[str]) -> None:
        """Write the input in this saver's format."""
        if files:
            raise OptionError(f"{self.title()} takes its files with -i and -o, not as {files[0]!r}")
        check_files(self)
        self.save()

    def save(self) -> None:
        """Read and write."""
        formats.write(self.reading.read(self.input, None), self.output, format="arff", decimals=self.decimals)


class CSVSaver(ArffSaver):
    """Usage: wekalike weka.core.converters.CSVSaver -i IN -o OUT"""

    delimiter = Option(",", "-F", r"The character between cells; \t is a tab.", metavar="CHAR")
    missing = Option[str | None](None, "-M", "The text for a missing value. By default the cell is empty.")
    no_header = Option(False, "-N", "Leave out the row of names.")

    def save(self) -> None:
        """Read and write."""
        layout = CsvLayout.checked(self.delimiter, self.missing, has_header=not self.no_header)
        formats.write_as(self.reading.read(self.input, None), self.output, "csv", self.decimals, layout)


class TextDirectoryLoader(_Converter):
    """Usage: wekalike weka.core.converters.TextDirectoryLoader -dir FOLDER > OUT.arff

    Makes a row of each text file in the subfolders of FOLDER. The subfolder's name is the row's class.
    """

    idle_flags: ClassVar[dict[str, int]] = {"-D": 0}  # Weka's debugging output

    folder = Option(".", "-dir", "The folder that has one subfolder per class.", metavar="FOLDER")
    filenames = Option(False, "-F", "Add each file's path. It names the class, so learn with -id filename.")
    encoding = Option[str | None](None, "-charset", "The files' encoding, if not UTF-8.", metavar="NAME")

    def convert(self, files: list[str]) -> None:
        """Print the texts as ARFF."""
        if files:
            raise OptionError(f"TextDirectoryLoader takes its folder with a flag: -dir {files[0]}")
        found = text_directory.files_by_label(self.folder)
        check_files(reads=[path for paths in found.values() for path in paths])
        formats.write(text_directory.read_texts(self.folder, found, self.filenames, self.encoding), "-")


_CONVERTERS: list[type[_Converter]] = [ArffLoader, CSVLoader, ArffSaver, CSVSaver, TextDirectoryLoader]


def run(name: str, argv: list[str]) -> int:
    """Run the converter that has this name in Weka."""
    converter = next(kind for kind in _CONVERTERS if kind.__name__ == name)()
    if help.asks_for_help(argv):
        print("\n\n".join([help.describe(converter), *map(help.flags, converter.handlers()[:-1])]))
        return 0
    files: list[str] = []
    parse_flags(argv, converter.handlers(), files)
    converter.convert(files)
    return 0
