"""The report of a selection in Weka's layout, which people's scripts parse."""

import math
from collections.abc import Sequence

import numpy as np

from wekalike.data.header import Header
from wekalike.java.numbers import aligned
from wekalike.java.sorting import unstable_order
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.text import printable

# A merit that is 0 but for rounding would otherwise stretch every line to twenty decimals.
_MOST_DECIMALS = 12


def field(value: float, width: int, places: int) -> str:
    """Round a number, and align it on its decimal point."""
    return aligned(value, width, places)


def numbers_from_one(columns: Sequence[int]) -> str:
    """List positions as the command line counts them: ``1,3,4``."""
    return ",".join(str(column + 1) for column in columns)


def merit_line(merit: float) -> str:
    """Return a search's line on its best subset. An error, whose merit is negative, is shown as it is."""
    return f"\tMerit of best subset found: {field(abs(merit), 8, 3)}\n"


def introduction(header: Header, search: str, evaluator: str, of_subsets: bool) -> str:
    """Return the start of the report, around the texts of the search and the evaluator."""
    kind = "unsupervised"
    if header.class_index >= 0:
        target = header.class_attribute
        kind = (
            f"supervised, Class ({'nominal' if target.isNominal() else 'numeric'}): "
            f"{header.class_index + 1} {printable(target.name())}"
        )
    return (
        f"\n\n=== Attribute Selection on all input data ===\n\nSearch Method:\n{search}\n"
        f"Attribute {'Subset ' * of_subsets}Evaluator ({kind}):\n{evaluator}\n"
    )


def ranking(header: Header, columns: list[int], merits: Floats) -> str:
    """List the selected attributes with their merits, each of which shows three or more digits."""
    sizes = abs(merits[np.isfinite(merits)])
    fractions = sizes[sizes % 1 > 0] % 1
    places = min(math.floor(3 - math.log10(fractions.min())), _MOST_DECIMALS) if len(fractions) else 0
    digits = max((len(str(int(size))) if size >= 1 else 2 for size in sizes.tolist()), default=0)
    lines = [
        f"{field(merit, places + digits + 1, places)} {_numbered(header, column)}\n"
        for column, merit in zip(columns, merits.tolist(), strict=True)
    ]
    return f"Ranked attributes:\n{''.join(lines)}\n{_selected(columns)}"


def subset(header: Header, columns: list[int]) -> str:
    """List the selected attributes by number and by name."""
    return _selected(columns) + "".join(f"{' ' * 21}{printable(header.names[at])}\n" for at in columns)


def _selected(columns: list[int]) -> str:
    return f"Selected attributes: {numbers_from_one(columns)}" + (f" : {len(columns)}\n" if columns else "")


def _numbered(header: Header, column: int) -> str:
    return f"{column + 1:{_number_width(header)}d} {printable(header.names[column])}"


def _number_width(header: Header) -> int:
    return math.floor(math.log(len(header))) + 1


def folds_title(folds: int, how: str, seed: int) -> str:
    """Return the heading of a cross-validation. ``how`` says how its folds were cut, or is empty."""
    return f"\n\n=== Attribute selection {folds} fold cross-validation {how}seed: {seed} ===\n\n"


def ranks_in_folds(header: Header, merits: Floats, ranks: Floats) -> str:
    """Give each ranked attribute's mean and deviation. Both arrays are folds × attributes, or NaN."""
    mean_merit, merit_deviation = merits.mean(axis=0), merits.std(axis=0)
    mean_rank, rank_deviation = ranks.mean(axis=0), ranks.std(axis=0)
    lines = [
        f"{field(mean_merit[at], 6, 3)} +-{field(merit_deviation[at], 6, 3)}   "
        f"{field(mean_rank[at], _number_width(header) + 2, 1)} +-{field(rank_deviation[at], 5, 2)}"
        f"  {_numbered(header, at)}\n"
        for at in unstable_order(np.nan_to_num(mean_rank)).tolist()
        if not math.isnan(mean_rank[at])
    ]
    return f"average merit      average rank  attribute\n{''.join(lines)}"


def counts_in_folds(header: Header, counts: Ints, folds: int) -> str:
    """Say in how many of the folds each input was selected."""
    lines = [
        f"{counts[at]:12d}({field(100 * counts[at] / folds, 3, 0)} %)  {_numbered(header, at)}\n"
        for at in header.inputs().tolist()
    ]
    return f"number of folds (%)  attribute\n{''.join(lines)}"
