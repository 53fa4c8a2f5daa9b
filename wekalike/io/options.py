"""The settings for reading a file: keywords of `wekalike.read`, and flags of every command."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from wekalike.base.options import Option, OptionHandler
from wekalike.base.ranges import RangeOption
from wekalike.data.attribute import Attribute, Kind, Role
from wekalike.data.conversion.columns import Guess
from wekalike.data.header import Column, Header
from wekalike.data.instances import Instances
from wekalike.data.ranges import columns_of
from wekalike.data.roles import last_in_use
from wekalike.io.endings import INPUT_FORMATS
from wekalike.io.partitions import Partition
from wekalike.runtime.errors import OptionError

# A column, a function that picks one from the file's attributes, -1 for the usual one, or None for no class.
Target: TypeAlias = Column | Callable[[Header], int] | None

_EXAMPLES = {
    "nominal": Attribute("", ()),
    "numeric": Attribute(""),
    "string": Attribute.string(""),
    "date": Attribute.date("", ""),
}


class _SheetOption(Option[str | None]):
    """A sheet's name or number. In Python the number may be an int."""

    def convert(self, value: Any) -> str | None:
        """Check a value, and return it as text."""
        return super().convert(str(value) if isinstance(value, int) else value)


class ReadOptions(OptionHandler):
    """How to read data files."""

    id = RangeOption("", "-id", "Columns that identify rows: never predictors, and copied into predictions.")
    ignore = RangeOption("", "-ignore", "Columns that no learner is to see.")
    weights = RangeOption("", "-weights", "The column that holds the rows' weights.")
    encoding = Option[str | None](
        None, "-encoding", "The files' text encoding, such as cp1252 or utf-16, if not UTF-8.", metavar="NAME"
    )
    format = Option[str | None](
        None,
        "-input-format",
        "The files' format, if their ending does not tell. Standard input is taken for ARFF.",
        choices=INPUT_FORMATS,
        metavar="NAME",
    )
    sheet = _SheetOption(
        None,
        "-sheet",
        "Workbooks: the sheet, by name or by number from 1. By default the first.",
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
    nominal = RangeOption("", "-as-nominal", "Not for ARFF: columns to use as labels, just as written.")
    numeric = RangeOption("", "-as-numeric", "Not for ARFF: columns to use as numbers.")
    string = RangeOption("", "-as-string", "Not for ARFF: columns to use as free text.")
    date = RangeOption("", "-as-date", "Not for ARFF: columns to read as dates.")
    date_format = Option[str | None](
        None, "-date-format", "CSV: the Java pattern of dates that are not in ISO form.", metavar="PATTERN"
    )

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "Reading"


class Span(NamedTuple):
    """Some of a file's rows: those between two byte positions in a text, or two row numbers in Parquet.

    ``has_quoting`` tells whether quotes enclose the cells of a TSV file, which only the whole file shows.
    """

    start: int
    end: int
    has_quoting: bool = True


class Request(NamedTuple):
    """What the caller of `wekalike.read` asked for."""

    options: ReadOptions
    target: Target
    like: Header | None
    labels: tuple[str, ...] = ()  # the columns that hold labels in other parts of the same table
    enclosures: str = '"'  # the characters that may enclose a cell of a CSV file
    partition: Partition = ()  # the columns that a Parquet file has from the names of its folders
    span: Span | None = None  # the rows to read, if not all

    def class_of(self, header: Header) -> int | None:
        """Return the position of the class among a file's columns."""
        if callable(self.target):
            return self.target(header)
        if self.target != -1:
            return None if self.target is None else header.position(self.target)
        if self.like is None:
            return last_in_use(header, self.roles(header))
        found = header.counterparts(self.like)[self.like.class_index]
        return found if min(found, self.like.class_index) >= 0 else None

    def roles(self, header: Header) -> dict[int, Role]:
        """Return the roles that the options and the training header give to a file's columns."""
        roles: dict[int, Role] = {}
        if self.like is not None:
            found = header.counterparts(self.like)
            roles = {found[at]: self.like.attribute(at).role for at in self.like.left_out() if found[at] >= 0}
        for text in (self.options.ignore, self.options.weights):
            roles.update(dict.fromkeys(self._columns(text, header, "ignored"), "ignored"))
        roles.update(dict.fromkeys(self._columns(self.options.id, header, "id"), "id"))
        return roles

    def weights_column(self, header: Header) -> int | None:
        """Return the position of the column with the row weights, if the file has one."""
        found = self._columns(self.options.weights, header, "ignored")
        if len(found) > 1:
            raise OptionError(f"-weights takes one column, but {self.options.weights!r} names {len(found)}")
        return found[0] if found else None

    def _columns(self, text: str, header: Header, role: Role) -> list[int]:
        """Return the positions of the columns in a range that gives this ``role``.

        A test file may lack them, or have them elsewhere. A number means the training file's column if that
        has the role. A model's header has no such columns, and then it means the test file's.
        """
        if self.like is None or not text:
            return columns_of(text, header)
        names: list[str] = []
        for item in [text] if text in header.positions else text.split(","):
            trained = _attributes_in(item, self.like)
            with_role = [each for each in trained if each.role == role]
            names += [each.name() for each in with_role or _attributes_in(item, header)]
        found = header.counterparts(Header(map(Attribute, dict.fromkeys(names))))
        in_use = set(np.delete(header.counterparts(self.like), self.like.left_out()).tolist())
        return [at for at in found if at >= 0 and at not in in_use]

    def with_roles(self, data: Instances) -> Instances:
        """Return a file's data with its `roles` and row weights."""
        header = data.header
        roles, weights = self.roles(header), self.weights_column(header)
        if self.like is not None and weights is not None and np.isnan(data.store.column(weights)).all():
            weights = None  # New rows may leave the weights blank, as they may the class.
        guessed = {
            at: header.attribute(at).with_role(role)
            for at, role in roles.items()
            if role not in ("id", "ignored")
        }
        return data.derive(header.replacing(guessed) if guessed else header).with_roles(
            id=[at for at, role in roles.items() if role == "id"],
            ignore=[at for at, role in roles.items() if role == "ignored"],
            weights=weights,
        )

    def named_kinds(self, header: Header) -> dict[int, Kind]:
        """Return the types that the options give to columns."""
        kinds: dict[int, Kind] = {}
        for kind in ("nominal", "numeric", "string", "date"):
            for column in columns_of(getattr(self.options, kind), header):
                if kinds.setdefault(column, kind) != kind:
                    raise OptionError(f"{header.names[column]!r} cannot be both {kinds[column]} and {kind}")
        return kinds

    def wanted_types(self, header: Header) -> dict[int, Attribute]:
        """Return an example of the type of each column that has one already.

        Beside training data the options are not used, since they spoke of the training file's columns.
        """
        if self.like is not None:
            found = zip(header.counterparts(self.like), self.like.attributes, strict=True)
            wanted = {at: attribute for at, attribute in found if at >= 0}
        else:
            wanted = {at: _EXAMPLES[kind] for at, kind in self.named_kinds(header).items()}
        if (weights := self.weights_column(header)) is not None:
            wanted[weights] = _EXAMPLES["numeric"]
        return wanted

    def left_to_guess(self, wanted: Attribute) -> Guess:
        """Return what is still a guess about a column that was read as its ``wanted`` type."""
        if self.like is not None:
            return Guess.TYPE if wanted.name() in self.like.guessed else Guess.NOTHING
        # -as-nominal says nothing about the order of the labels.
        return Guess.TYPE if wanted.isNominal() else Guess.NOTHING


def _attributes_in(text: str, header: Header) -> list[Attribute]:
    """Return the attributes in a range, or none if the header lacks one of them."""
    with suppress(OptionError):
        return [header.attribute(at) for at in columns_of(text, header)]
    return []
