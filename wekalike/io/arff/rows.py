"""ARFF rows, read token by token. Every message about a broken row comes from here."""

import functools
import math
import operator
import re
from array import array
from typing import Any

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, Sparse, Store, make_csr
from wekalike.io import limits
from wekalike.io.arff.tokens import number_of, records, shown, text_of, weight_of
from wekalike.runtime.errors import DataError, suggestion

_INDEX = re.compile("[+-]?[0-9]{1,18}")


class TokenCells(dict[str, float]):
    """One attribute's cell for each token, worked out when the token is first looked up."""

    def __init__(self, attribute: Attribute):
        self["?"] = math.nan
        self.attribute = attribute
        self.pool: list[Any] = []

    def __missing__(self, token: str) -> float:
        attribute = self.attribute
        cell: float | None
        if attribute.kind == "numeric":
            if (cell := number_of(token)) is None:
                raise DataError(
                    f"attribute {attribute.name()!r} takes a number, or ? if it is missing, "
                    f"not {shown(text_of(token))}"
                )
        elif attribute.kind == "nominal":
            if (cell := attribute.indexOfValue(text_of(token))) < 0:
                label = text_of(token)
                raise DataError(
                    f"{shown(label)} is not a declared label of {attribute.name()!r}."
                    + (suggestion(label[:100], attribute.labels[:1000]) or " Add it to the @attribute line.")
                )
        elif attribute.kind == "date":
            from wekalike.java.dates import parse_date

            cell = parse_date(text_of(token), attribute.getDateFormat())
        elif attribute.kind == "string":
            cell = len(self.pool)
            self.pool.append(text_of(token))
        else:
            self.pool.append(self._bag(text_of(token)))
            return len(self.pool) - 1  # A bag can be changed, so two rows never share one.
        self[token] = cell
        return cell

    @functools.cached_property
    def _inner(self) -> Header:
        return Header(self.attribute.inner)

    def _bag(self, text: str) -> Instances:
        name = self.attribute.name()
        try:
            return read_rows(text, self._inner, name)
        except DataError as error:
            raise DataError(f"in row {error.line} of the bag {name!r}: {error.message}") from None


class Columns(dict[int, TokenCells]):
    """The `TokenCells` of each column that has been used."""

    def __init__(self, header: Header):
        self.header = header
        self.pooled: list[int] = np.flatnonzero(header.mask("string", "relational")).tolist()

    def __missing__(self, column: int) -> TokenCells:
        self[column] = TokenCells(self.header.attributes[column])
        return self[column]

    @functools.cached_property
    def without_zero(self) -> list[int]:
        """The columns that are missing if a sparse row omits them: strings, bags, any with no labels."""
        header = self.header
        return list(map(int, np.flatnonzero(~header.mask("numeric", "date") & (header.label_counts == 0))))

    def instances(self, store: Store, weights: Any = None, name: str = "") -> Instances:
        """Wrap cells that were looked up here."""
        pools = {column: self[column].pool for column in self.pooled}
        return Instances.from_store(name, self.header, store, weights, pools)


def read_rows(text: str, header: Header, name: str = "") -> Instances:
    """Read a data section, or whole lines of one. The result is sparse if any row is."""
    columns, width = Columns(header), len(header)
    every: list[TokenCells] = []
    values, weights = array("d"), array("d")
    sparse_rows: dict[int, list[int]] = {}
    line = 0
    try:
        for line, tokens, _ in records(text):  # noqa: B007
            if tokens[0] == "{":
                cells, rest = _sparse_row(tokens, columns)
                sparse_rows[len(weights)] = list(cells)
                values.extend(cells.values())
            else:
                rest = [] if len(tokens) == width and tokens[-1] != "}" else _after_dense_row(tokens, width)
                every = every or [columns[column] for column in range(width)]
                values.extend(map(operator.getitem, every, tokens))
            weights.append(weight_of(rest) if rest else 1.0)
    except DataError as error:
        error.line = error.line or line
        raise
    if not sparse_rows:
        return columns.instances(Dense(np.array(values).reshape(-1, width)), np.array(weights), name)
    rows = [sparse_rows.get(row, range(width)) for row in range(len(weights))]
    positions = np.array([column for row in rows for column in row], dtype=np.int32)
    stored = make_csr(np.array(values), positions, np.cumsum([0, *map(len, rows)]), width)
    return columns.instances(Sparse(stored), np.array(weights), name)


def _after_dense_row(tokens: list[str], width: int) -> list[str]:
    count = tokens.index("{") if "{" in tokens else len(tokens)
    if count != width:
        advice = (
            "Write ? for a missing value: an empty cell is no value"
            if count < width
            else "Put a value that holds a blank or a comma in quotes"
        )
        raise DataError(f"expected {width} values, one per attribute, but found {count}. {advice}")
    return tokens[width:]


def _sparse_row(tokens: list[str], columns: Columns) -> tuple[dict[int, float], list[str]]:
    """Return the cells by column, and the tokens after the row."""
    end = tokens.index("}") if "}" in tokens else 0
    if end % 2 == 0:
        raise DataError("a sparse row is {INDEX VALUE, INDEX VALUE, ...}, on one line")
    header = columns.header
    cells: dict[int, float] = {}
    previous = -1
    for index, token in zip(map(text_of, tokens[1:end:2]), tokens[2:end:2], strict=True):
        column = int(index) if _INDEX.fullmatch(index) else -1
        if not 0 <= column < len(header):
            raise DataError(f"a sparse index runs from 0 to {len(header) - 1}, but found {shown(index)}")
        if column <= previous:
            raise DataError(f"sparse indices must rise, but {column} follows {previous}")
        cells[column], previous = columns[column][token], column
    if absent := [column for column in columns.without_zero if column not in cells]:
        if len(absent) > limits.MAX_LEFT_OUT:
            raise DataError(
                f"the row leaves out more strings or bags than the limit of {limits.MAX_LEFT_OUT}; "
                "write ? for them"
            )
        cells = dict(sorted((cells | dict.fromkeys(absent, math.nan)).items()))
    return cells, tokens[end + 1 :]
