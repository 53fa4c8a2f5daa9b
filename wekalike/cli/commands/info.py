"""``wekalike info``."""

import numpy as np

from wekalike.base.options import Option
from wekalike.cli.files import OutputFile, check_files
from wekalike.cli.help import operands_or_help
from wekalike.cli.reading import ReadingFlags
from wekalike.data.cells import cell_text
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import Summary, extremes, summarize
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import column_widths, table_lines

_MAX_WIDTH = 40  # One long name should not push every line to the right.


class Info(ReadingFlags):
    """Usage: wekalike info FILE

    Shows each attribute's type, missing values, and range or label counts, and the class balance. An id, free
    text or ignored column is marked beside its type.
    """

    target = Option("last", "-c", "The class: a name, first, last or a number from 1.", metavar="COLUMN")
    labels = Option(
        10, "-labels", "How many of an attribute's labels to show, commonest first if not all.", minimum=1
    )

    html = OutputFile[str | None](
        None, "-html", "Also write a page with the checks, each attribute's histogram and a scatter plot."
    )

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "info"


def run(argv: list[str]) -> int:
    """Describe one file."""
    flags = Info()
    if (files := operands_or_help(flags, argv)) is None:
        return 0
    if len(files) != 1:
        raise OptionError(f"info takes one file, or - for standard input, but got {len(files)}")
    check_files(flags, reads=files)
    data = flags.read(files[0], flags.target)
    if flags.html is not None:
        from wekalike.report.data_page import write_data_page

        write_data_page(flags.html, data)
    print(description(data, flags.labels))
    return 0


def description(data: Instances, most_labels: int) -> str:
    """Return the text about a data set that has a class."""
    summary = summarize(data)
    is_weighted = bool((data.weights != 1).any())
    table = [["#", "Attribute", "Type", "Missing", "Values"]]
    ranges = np.transpose(extremes(data.store))
    for column, attribute in enumerate(data.header.attributes):
        missing = len(data) - int(summary.known_rows[column])
        share = f" ({missing / len(data):.1%})" if missing else ""
        values = _values(data, summary, column, ranges[column], most_labels)
        kind = attribute.kind if attribute.role == "input" else f"{attribute.kind} ({attribute.role})"
        table.append([str(column + 1), _shown(attribute.name()), kind, f"{missing}{share}", values])
    lines = [
        f"Relation:   {_shown(data.relationName())}",
        f"Rows:       {len(data)}" + (f", with a total weight of {summary.weight:g}" if is_weighted else ""),
        f"Attributes: {data.numAttributes()}" + (", stored sparsely" if data.is_sparse else ""),
        "",
        *_aligned(table, left=(1, 2, 4)),
        *_left_out(data),
        "",
        f"Class: {_shown(data.classAttribute().name())} ({data.classAttribute().kind})",
        *_balance(data, summary, is_weighted),
    ]
    return "\n".join(lines)


def _shown(text: str) -> str:
    """Quote a name or label that is empty, or that has characters which cannot be seen."""
    return text if text.isprintable() and text else repr(text)


def _aligned(table: list[list[str]], left: tuple[int, ...]) -> list[str]:
    return table_lines(table, left=left, widths=[min(width, _MAX_WIDTH) for width in column_widths(table)])


def _left_out(data: Instances) -> list[str]:
    roles = {data.attribute(column).role for column in data.header.left_out()}
    if not roles:
        return []
    advice = " -as-nominal, -as-numeric or -as-string overrules a guess." if roles - {"id", "ignored"} else ""
    return ["", f"Learners do not see the attributes marked in brackets.{advice}"]


def _values(data: Instances, summary: Summary, column: int, ends: Floats, most_labels: int) -> str:
    attribute = data.header.attributes[column]
    if attribute.isNominal() and attribute.role in ("id", "guessed id", "free text"):
        return f"{attribute.numValues()} distinct"
    if attribute.isNominal():
        counts = summary.label_rows[summary.labels_of(column)].astype(int)
        more = len(counts) - most_labels
        shown = np.argsort(-counts, kind="stable")[:most_labels] if more > 0 else np.arange(len(counts))
        listed = ", ".join(f"{_shown(attribute.labels[code])} ({counts[code]})" for code in shown.tolist())
        return listed + (f" and {more} more" if more > 0 else "")
    if not summary.known_rows[column]:
        return ""
    if attribute.isString():
        return f"{data.numDistinctValues(column)} distinct"
    if attribute.isRelationValued():
        sizes = [len(bag) for bag in data.pools[column]]
        return f"bags of {min(sizes)} to {max(sizes)} rows"
    span = " to ".join(cell_text(data, column, end) for end in ends.tolist())
    mean = summary.mean[column]
    return span if attribute.isDate() or not np.isfinite(mean) else f"{span}, mean {mean:.6g}"


def _balance(data: Instances, summary: Summary, is_weighted: bool) -> list[str]:
    if data.classAttribute().role != "input":
        return ["  It does not look like a class. Choose another with -c."]
    place = summary.labels_of(data.classIndex())
    rows, weights = summary.label_rows[place], summary.label_weight[place]
    total = weights.sum() or 1
    table = [
        ["", _shown(label), f"{count:.0f}", f"{weight / total:.1%}"]
        for label, count, weight in zip(data.classAttribute().labels, rows, weights, strict=True)
    ]
    lines = _aligned(table, left=(0, 1))
    return [*lines, "The shares are by weight."] if is_weighted and lines else lines
