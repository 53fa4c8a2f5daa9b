"""The settings for reading a file: keywords of `wekalike.read`, and flags of every command."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from wekalike.base.options import Option, OptionHandler
from wekalike.base.ranges import RangeOption, columns_of
from wekalike.data.attribute import Attribute, Kind
from wekalike.data.header import Column, Header
from wekalike.runtime.errors import OptionError

# A column, a function that picks one from the file's attributes, -1 for the usual one, or None for no class.
Target: TypeAlias = Column | Callable[[Header], int] | None

FORMATS = ("arff", "csv", "tsv", "parquet")


class ReadOptions(OptionHandler):
    """How to read data files."""

    encoding = Option[str | None](
        None, "-encoding", "The files' text encoding, such as cp1252 or utf-16, if not UTF-8.", metavar="NAME"
    )
    format = Option[str | None](
        None,
        "-input-format",
        "The files' format, if their ending does not tell. Standard input is taken for ARFF.",
        choices=FORMATS,
        metavar="NAME",
    )
    delimiter = Option[str | None](
        None, "-delimiter", "CSV: the character between cells, or 'tab'. Found if not given.", metavar="CHAR"
    )
    decimal_mark = Option[str | None](
        None,
        "-decimal-mark",
        "CSV: the decimal mark. Found if not given.",
        choices=(".", ","),
        metavar="CHAR",
    )
    header_line = Option[int | None](
        None,
        "-header-line",
        "CSV: the line that names the columns, or 0 if none does. Found if not given.",
        kind=int,
        minimum=0,
    )
    missing = Option[str | None](
        None, "-missing", "CSV: more texts that mean a missing value, with commas between.", metavar="LIST"
    )
    nominal = RangeOption("", "-as-nominal", "CSV and Parquet: columns to read as labels.")
    numeric = RangeOption("", "-as-numeric", "CSV and Parquet: columns to read as numbers.")
    string = RangeOption("", "-as-string", "CSV and Parquet: columns to read as free text.")
    date = RangeOption("", "-as-date", "CSV and Parquet: columns to read as dates.")
    date_format = Option[str | None](
        None, "-date-format", "CSV: the Java pattern of dates that are not in ISO form.", metavar="PATTERN"
    )

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "Reading"


class Request(NamedTuple):
    """What the caller of `wekalike.read` asked for."""

    options: ReadOptions
    target: Target
    like: Header | None
    nominal: tuple[str, ...] = ()  # the names of more columns that hold labels

    def class_of(self, header: Header) -> int | None:
        """Return the position of the class among a file's columns."""
        if callable(self.target):
            return self.target(header)
        if self.target != -1:
            return None if self.target is None else header.position(self.target)
        if self.like is None:
            return len(header) - 1
        found = header.counterparts(self.like)[self.like.class_index]
        return found if min(found, self.like.class_index) >= 0 else None

    def named_kinds(self, header: Header) -> dict[int, Kind]:
        """Return the types that the options give to columns."""
        kinds: dict[int, Kind] = {}
        for kind in ("nominal", "numeric", "string", "date"):
            for column in columns_of(getattr(self.options, kind), header):
                if kinds.setdefault(column, kind) != kind:
                    raise OptionError(f"{header.names[column]!r} cannot be both {kinds[column]} and {kind}")
        return kinds

    def wanted(self, header: Header) -> dict[int, Attribute]:
        """Return an example of the type of each column that has one already.

        Beside training data the options are not used, since they spoke of the training file's columns.
        """
        if self.like is not None:
            found = zip(header.counterparts(self.like), self.like.attributes, strict=True)
            return {at: attribute for at, attribute in found if at >= 0}
        examples = {
            "nominal": Attribute("", ()),
            "numeric": Attribute(""),
            "string": Attribute.string(""),
            "date": Attribute.date("", ""),
        }
        kinds = dict.fromkeys(map(header.position, self.nominal), "nominal") | self.named_kinds(header)
        return {column: examples[kind] for column, kind in kinds.items()}
