"""Cost matrices, whose rows are the actual classes and whose columns are the predicted ones."""

import math
import os
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.data.matching import label_table
from wekalike.java.numbers import java_double, trimmed
from wekalike.runtime import confinement
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError, suggestion
from wekalike.runtime.files import FilePath
from wekalike.runtime.text import listing, table_lines

# Rows in the order of the class's labels; or rows by label, whose columns are in the order of the rows.
Costs: TypeAlias = list[list[float]] | dict[str, list[float]]

_LAYOUT = (
    "A cost file has a line such as '2 2', and then that many rows of that many numbers. Each row may start "
    "with its label, as in 'good: 0 1'."
)


def read_costs(path: FilePath) -> Costs:
    """Read a cost file: ``%`` comments, a line ``K K``, and K rows of K numbers.

    If the rows start with their labels, the first line may be left out.
    """
    confinement.check_option(os.fspath(path), is_file=True)  # A folder of costs may hold links.
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as stream:
            lines = [(at, line.partition("%")[0]) for at, line in enumerate(stream, 1)]
    except OSError as error:
        raise DataError(f"cannot read the cost file: {error.strerror or error}", path) from error
    rows = []
    for at, line in lines:
        try:
            rows += [_row(line)] if line.replace(",", " ").strip() else []
        except ValueError:
            raise DataError(f"expected numbers, but got {line.strip()!r:.60}. {_LAYOUT}", path, at) from None
    size = len(rows) - 1
    if rows and rows[0] == (None, [size, size]):
        rows = rows[1:]
    elif not rows or rows[0][0] is None:
        raise DataError(f"the rows do not match the size on the first line. {_LAYOUT}", path)
    try:
        return _from_rows(rows)
    except ValueError as error:
        raise DataError(f"{error}. {_LAYOUT}", path) from None


def as_costs(value: Any) -> Costs:
    """Return costs in their stored form, or raise ValueError.

    ``value`` is a matrix; text such as ``[0 1; 5 0]`` or ``[good: 0 1; bad: 5 0]``; a dict of rows by label;
    a dict such as ``{"bad": {"good": 5}, "good": {"bad": 1}}``, in which the diagonal may be left out; or
    a DataFrame with labels as its index and columns.
    """
    if isinstance(value, str):
        texts = value.strip().removeprefix("[").removesuffix("]").split(";")
        return _from_rows([_row(text) for text in texts if text.strip()])
    if hasattr(value, "columns") and type(value.columns).__name__ != "RangeIndex":
        value = value.to_dict("index")
    if isinstance(value, Mapping):
        return _from_rows([(str(label), _in_order(row, label, value)) for label, row in value.items()])
    matrix = np.array(value, dtype=float)
    if matrix.ndim != 2:
        raise ValueError("the costs are not a matrix")
    return _from_rows([(None, row) for row in matrix.tolist()])


def _in_order(row: Any, actual: Any, labels: Mapping[Any, Any]) -> list[float]:
    if not isinstance(row, Mapping):
        return [float(cost) for cost in row]
    costs = {str(actual): 0, **{str(predicted): cost for predicted, cost in row.items()}}
    if costs.keys() != set(map(str, labels)):
        raise ValueError(f"the row {actual!r} does not have a cost for each other label, and only for those")
    return [float(costs[str(label)]) for label in labels]


def _row(text: str) -> tuple[str | None, list[float]]:
    label, colon, numbers = text.rpartition(":")
    return label.strip() if colon else None, [float(cell) for cell in re.findall(r"[^\s,]+", numbers)]


def _from_rows(rows: list[tuple[str | None, list[float]]]) -> Costs:
    if not rows or any(len(costs) != len(rows) or not all(map(math.isfinite, costs)) for _, costs in rows):
        raise ValueError("the rows do not match the size of the matrix, or a cost is not a finite number")
    by_label = {label: costs for label, costs in rows if label is not None}
    if by_label and len(by_label) != len(rows):
        raise ValueError("if one row has a label, each needs a label of its own")
    return by_label or [costs for _, costs in rows]


def bracket_text(costs: Costs) -> str:
    """Write the form ``[0.0 1.0; 5.0 0.0]``, with the labels if there are any."""
    labelled = costs.items() if isinstance(costs, dict) else ((None, row) for row in costs)
    rows = (
        ("" if label is None else f"{label}: ") + " ".join(map(java_double, row)) for label, row in labelled
    )
    return f"[{'; '.join(rows)}]"


def table_text(costs: Floats) -> str:
    """Lay a matrix out as Weka prints it, with the decimal points in line."""
    cells = [[trimmed(cost, 2).partition(".") for cost in row] for row in costs]
    fraction = 3 * any(point for row in cells for _, point, _ in row)
    texts = [[whole + (point + decimals).ljust(fraction) for whole, point, decimals in row] for row in cells]
    width = 1 + max(len(text) for row in texts for text in row)
    lines = table_lines(texts, left=(), widths=[width] * len(texts), gap="", strip=False)
    return "".join(f"{line}\n" for line in lines)


def checked_costs(costs: Any, data: Any) -> Floats:
    """Return costs as an array in the order of the class's labels, once they are seen to fit.

    ``data`` is a data set or its header. Only a data set can show that costs without labels are ambiguous.
    """
    header: Header = data if isinstance(data, Header) else data.header
    target = header.class_attribute
    if not target.isNominal():
        raise DataError(f"costs need a nominal class, but {target.name()!r} is {target.kind}")
    needs = (
        f"the class {target.name()!r} has {target.numValues()} labels, so the cost matrix needs that many "
        "rows and columns of finite numbers"
    )
    try:
        given = as_costs(costs)
    except (TypeError, ValueError) as error:
        raise DataError(f"{needs}, but {error}") from None
    matrix = np.array(list(given.values()) if isinstance(given, dict) else given)
    if len(matrix) != target.numValues():
        raise DataError(f"{needs}, but its shape is {matrix.shape}")
    if isinstance(given, dict):
        order = _label_order(list(given), header)
        return matrix[np.ix_(order, order)]
    if data is not header and target.name() in header.guessed:
        _refuse_doubtful_order(matrix, data)
    return matrix


def _label_order(names: list[str], header: Header) -> list[int]:
    """Return the position among ``names`` of each of the class's labels."""
    target = header.class_attribute
    codes = codes_of(label_table(names, target)).tolist()
    for name, code in zip(names, codes, strict=True):
        if code < 0 or codes.count(code) > 1:
            raise DataError(
                f"the costs name {name!r}, but need each label of {target.name()!r} once: "
                f"{listing(target.labels, 10)}.{suggestion(name, target.labels) * (code < 0)}"
            )
    return [codes.index(code) for code in range(len(codes))]


def _refuse_doubtful_order(matrix: Floats, data: Any) -> None:
    """Refuse costs that would mean something else in Weka, which orders labels as they first appear.

    Numbers are no such case: Weka reads them as numeric, and sorts them when it makes labels of them.
    """
    target = data.header.class_attribute
    labels = target.labels
    if all(label.lstrip("-").isdecimal() for label in labels):
        return
    codes = codes_of(data.class_values())
    present, first_rows = np.unique(codes[codes >= 0], return_index=True)
    appearing = list(dict.fromkeys([*present[first_rows.argsort()].tolist(), *range(len(labels))]))
    if np.array_equal(matrix, matrix[np.ix_(appearing, appearing)]):
        return
    wekas = [labels[code] for code in appearing]
    example = bracket_text(dict(zip(wekas, matrix.tolist(), strict=True)))
    raise DataError(
        f"the costs are given by position, but the data declares no order for the labels of "
        f"{target.name()!r}. Here they are sorted ({listing(labels, 10)}), while Weka takes them as they "
        f"first appear ({listing(wekas, 10)}). Start each row of the costs with its label, in the file or in "
        f'the matrix. In Weka\'s order that is "{example:.200}".'
    )
