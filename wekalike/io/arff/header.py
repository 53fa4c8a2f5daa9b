"""Reading and writing the part of an ARFF file before the rows."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.io import limits
from wekalike.io.arff.tokens import TOKEN, quoted, records, shown, text_of, weight_of
from wekalike.io.text.sources import ENCODING_ADVICE, LongLine, count_lines, decoded
from wekalike.java.dates import DEFAULT_DATE_FORMAT
from wekalike.java.numbers import java_double
from wekalike.runtime.errors import DataError


@dataclass
class Preamble:
    """A header, and where the rows start: just after the word ``@data``."""

    relation: str
    header: Header
    line: int
    offset: int
    rest: bytes  # what was left of the last block


def read_preamble(blocks: Iterator[bytes]) -> Preamble:
    """Take blocks up to the one that holds ``@data``."""
    parser = _HeaderParser()
    first_line, offset, line = 1, 0, 1
    try:
        for block in blocks:
            marked = offset == 0 and block.startswith(codecs.BOM_UTF8)
            text = decoded(block[3:] if marked else block)
            for line, tokens, start in records(text, first_line):
                if parser.take(tokens):
                    keyword = next(TOKEN.finditer(text, start))
                    used = 3 * marked + len(text[: keyword.end()].encode("utf-8", "surrogateescape"))
                    return Preamble(*parser.finish(), line, offset + used, block[used:])
            first_line += count_lines(block)
            offset += len(block)
        raise DataError("the file ends before @data" if parser.relation is not None else "the file is empty")
    except DataError as error:
        error.line = error.line or (first_line if isinstance(error, LongLine) else line)
        raise


class _HeaderParser:
    """Takes the header's lines one at a time."""

    def __init__(self) -> None:
        self.relation: str | None = None
        self._attributes: dict[str, Attribute] = {}
        # For each open relational attribute: its name, its weight and the attributes that came before it.
        self._open: list[tuple[str, float, dict[str, Attribute]]] = []
        self._count = 0

    def take(self, tokens: list[str]) -> bool:
        """Read one line, and tell whether it is the ``@data`` line."""
        keyword = text_of(tokens[0]).lower() if tokens[0][0] in "'\"" else tokens[0].lower()
        if self.relation is None:
            if keyword != "@relation":
                raise _unexpected(
                    tokens, "@relation", " If this is CSV, name it .csv or pass -input-format csv."
                )
            if len(tokens) != 2:
                raise DataError("@relation takes one name; put a name that holds blanks in quotes")
            self.relation = text_of(tokens[1])
        elif keyword == "@attribute":
            self._declare(tokens)
        elif self._open:
            name, weight, outer = self._open.pop()
            if keyword != "@end" or [text_of(token).lower() for token in tokens[1:]] != [name.lower()]:
                raise _unexpected(tokens, f"@attribute or @end {quoted(name)}")
            outer[name] = Attribute.relational(name, self._declared(), weight=weight)
            self._attributes = outer
        elif keyword != "@data":
            raise _unexpected(tokens, "@attribute or @data")
        else:
            return True
        return False

    def finish(self) -> tuple[str, Header]:
        """Return the relation's name and the attributes."""
        return self.relation or "", Header(self._declared())

    def _declared(self) -> Iterable[Attribute]:
        if not self._attributes:
            raise DataError("at least one @attribute line must come before this one")
        return self._attributes.values()

    def _declare(self, tokens: list[str]) -> None:
        if len(tokens) < 3:
            raise DataError("@attribute needs a name and a type")
        self._count += 1
        if self._count > limits.MAX_ATTRIBUTES:
            raise DataError(f"there are more attributes than the limit of {limits.MAX_ATTRIBUTES:,}")
        name, rest = text_of(tokens[1]), tokens[3:]
        if name in self._attributes:
            raise DataError(f"two attributes are named {name!r}; rename one")
        kind = "{" if tokens[2] == "{" else text_of(tokens[2]).lower()
        if kind in ("numeric", "real", "integer"):
            self._attributes[name] = Attribute(name, weight=_weight(rest))
        elif tokens[2] == "{":
            if "}" not in rest:
                raise DataError(f"the labels of {name!r} must be closed by }} on the same line")
            end = rest.index("}")
            self._attributes[name] = Attribute(
                name, map(text_of, rest[:end]), weight=_weight(rest[end + 1 :])
            )
        elif kind == "string":
            self._attributes[name] = Attribute.string(name, weight=_weight(rest))
        elif kind == "date":
            from wekalike.java.dates import check_pattern

            pattern = text_of(rest.pop(0)) if rest and rest[0] != "{" else DEFAULT_DATE_FORMAT
            check_pattern(pattern)
            self._attributes[name] = Attribute.date(name, pattern, weight=_weight(rest))
        elif kind == "relational":
            if len(self._open) == limits.MAX_NESTING:
                raise DataError(f"relational attributes nest deeper than the limit of {limits.MAX_NESTING}")
            self._open.append((name, _weight(rest), self._attributes))
            self._attributes = {}
        else:
            raise DataError(
                f"attribute {name!r} has the unknown type {shown(text_of(tokens[2]))}. Use numeric, string, "
                "date, relational or {labels}, and put a name that holds blanks in quotes"
            )


def _weight(rest: list[str]) -> float:
    return weight_of(rest[:3]) if rest and rest[0] == "{" else 1.0


def _unexpected(tokens: list[str], expected: str, advice: str = "") -> DataError:
    if [token.lower() for token in tokens[:2]] == ["@", "r"]:  # UTF-16 has a NUL beside each letter.
        return DataError(ENCODING_ADVICE)
    if tokens[0][0] in "'\"" and tokens[0][1] == "@":
        advice = " The whole line is in quotes, as a spreadsheet saves it: remove them."
    return DataError(f"expected {expected}, but found {shown(tokens[0])}.{advice}")


def header_text(relation: str, header: Header) -> str:
    """Return the lines up to and including ``@data``."""
    return f"@relation {quoted(relation)}\n\n{''.join(map(_declaration, header.attributes))}\n@data\n"


def _declaration(attribute: Attribute) -> str:
    kind: str = attribute.kind
    if attribute.isNominal():
        kind = f"{{{','.join(map(quoted, attribute.labels))}}}"
    elif attribute.isDate():
        kind += " " + quoted(attribute.getDateFormat())
    weight = "" if attribute.weight() == 1 else f" {{{java_double(attribute.weight())}}}"
    name = quoted(attribute.name())
    inner = f"{''.join(map(_declaration, attribute.inner))}@end {name}\n" if attribute.inner else ""
    return f"@attribute {name} {kind}{weight}\n{inner}"
