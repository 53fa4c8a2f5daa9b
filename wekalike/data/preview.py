"""The corner of a data set that is shown at a prompt or in a notebook."""

import html

from wekalike.data.cells import cell_text
from wekalike.data.table import Table
from wekalike.runtime.text import table_lines

ROWS, COLUMNS, CELL_WIDTH = 5, 8, 20


def _caption(data: Table) -> str:
    target = f"class {data.classAttribute().name()!r}" if data.classIndex() >= 0 else "no class"
    shape = f"{len(data):,} rows × {data.numAttributes():,} attributes"
    return f"Instances {data.relationName()!r}: {shape}, {target}{', sparse' if data.is_sparse else ''}"


def _table(data: Table) -> list[list[str]]:
    count = data.numAttributes()
    shown: list[int | None] = [*range(count)] if count <= COLUMNS else [*range(COLUMNS - 1), None, count - 1]
    table = [["..." if at is None else data.header.names[at] for at in shown]]
    table += [
        ["..." if at is None else cell_text(data, at, data.store.get(row, at)) for at in shown]
        for row in range(min(ROWS, len(data)))
    ]
    if len(data) > ROWS:
        table.append(["..."] * len(shown))
    lines = [[" ".join(cell.split()) for cell in line] for line in table]
    return [[c if len(c) <= CELL_WIDTH else c[: CELL_WIDTH - 3] + "..." for c in line] for line in lines]


def as_text(data: Table) -> str:
    """Return the shape and first rows in aligned columns."""
    return "\n".join([_caption(data), *table_lines(_table(data), left=())])


def as_html(data: Table) -> str:
    """Return the shape and first rows as a table."""
    names, *rows = ([html.escape(cell) for cell in line] for line in _table(data))
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    head = f"<thead><tr><th>{'</th><th>'.join(names)}</th></tr></thead>"
    return f"<p>{html.escape(_caption(data))}</p><table>{head}<tbody>{body}</tbody></table>"
