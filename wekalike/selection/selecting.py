"""Running a search with an evaluator, and the record of what it selected."""

from __future__ import annotations

import numbers
from dataclasses import dataclass

import numpy as np

from wekalike.base.exhibits import BarChart, Exhibit, ModelTable
from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.base.scheme import SchemeOption
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError, SchemeError
from wekalike.selection import text
from wekalike.selection.evaluator import ASEvaluation, AttributeEvaluator, SubsetEvaluator
from wekalike.selection.search import ASSearch, SearchResult


@record("selected-attributes", version=1)
@dataclass(frozen=True)
class Selection:
    """The selected inputs: in the order of the ranking if there is one, and else in that of the file.

    ``ranked`` and ``merits`` cover the whole ranking, and are None for a subset. ``left_out`` holds the
    columns that were no candidates, such as ids. ``introduction`` is the report up to the list of attributes.
    """

    selected: Ints
    ranked: Ints | None
    merits: Floats | None
    left_out: Ints
    introduction: str

    def check(self, header: Header) -> None:
        """Require distinct positions in ``header``, and a merit for each ranked one."""
        for name, columns in (
            ("selected", self.selected),
            ("ranked", self.ranked),
            ("left_out", self.left_out),
        ):
            if columns is not None:
                require_shape(columns, [None], name)
                require_indices(columns, len(header), name)
                require(len(set(columns.tolist())) == len(columns), f"{name} repeats an attribute")
                require(header.class_index not in columns, f"{name} holds the class")
        require((self.ranked is None) == (self.merits is None), "ranked and merits must come together")
        if self.ranked is not None and self.merits is not None:
            require_shape(self.merits, self.ranked.shape, "merits")
            require(np.isin(self.selected, self.ranked).all(), "a selected attribute is not ranked")

    def columns(self, header: Header) -> list[int]:
        """Return the positions of the selected inputs, and then that of the class."""
        return [*self.selected.tolist(), *[header.class_index] * (header.class_index >= 0)]

    def by_attribute(self, header: Header) -> tuple[Floats, Floats]:
        """Return the merit and the rank from 1 of each attribute. Both are NaN where there is none."""
        merits, ranks = np.full((2, len(header)), np.nan)
        if self.ranked is not None:
            merits[self.ranked], ranks[self.ranked] = self.merits, np.arange(1, len(self.ranked) + 1)
        return merits, ranks

    def report(self, header: Header) -> str:
        """Return Weka's report."""
        selected = self.selected.tolist()
        if self.ranked is None:
            return self.introduction + text.subset(header, selected)
        return self.introduction + text.ranking(header, selected, self.by_attribute(header)[0][selected])

    def exhibit(self, header: Header) -> Exhibit:
        """Return the selected attributes, with their merits if they have any."""
        names = [header.names[at] for at in self.selected.tolist()]
        if self.ranked is None:
            return ModelTable("Selected attributes", ["attribute"], [[name] for name in names])
        merits = self.by_attribute(header)[0][self.selected]
        return BarChart("Selected attributes", names, merits, "merit")

    def with_rest_ignored(self, header: Header) -> Header:
        """Return ``header`` with the other inputs ignored, so that new data need not have them."""
        dropped = np.setdiff1d(header.inputs(), self.selected).tolist()
        return header.replacing({at: header.attribute(at).with_role("ignored") for at in dropped})


def evaluator_option() -> SchemeOption[ASEvaluation]:
    """Declare the option that holds the evaluator."""
    return SchemeOption("CfsSubsetEval", "-E", "The evaluator and its options.", role="evaluator")


def search_option() -> SchemeOption[ASSearch]:
    """Declare the option that holds the search."""
    return SchemeOption(
        "BestFirst", "-S", "The search and its options. An attribute evaluator needs Ranker.", role="search"
    )


def with_default_class(header: Header) -> Header:
    """Return ``header`` with a class: if it has none, the last column that is in use."""
    if header.class_index >= 0 or not len(header.inputs()):
        return header
    return header.with_class(int(header.inputs()[-1]))


def usual_search(evaluator: ASEvaluation) -> str:
    """Return the name of the search that goes with an evaluator unless another is chosen."""
    return "Ranker" if isinstance(evaluator, AttributeEvaluator) else "BestFirst"


def check_pair(evaluator: ASEvaluation, search: ASSearch) -> None:
    """Raise an `OptionError` if the search cannot work with this kind of evaluator."""
    if not isinstance(evaluator, search.evaluator_class):
        judged = "single attributes" if isinstance(evaluator, AttributeEvaluator) else "subsets of attributes"
        raise OptionError(
            f"{evaluator.title()} judges {judged}, so it cannot go with the search {search.title()}. "
            f"Choose the search {usual_search(evaluator)}."
        )


def select(evaluator: ASEvaluation, search: ASSearch, data: Instances) -> Selection:
    """Select attributes of ``data``, using copies of the evaluator and the search."""
    check_pair(evaluator, search)
    evaluator = evaluator.makeCopy()
    data = evaluator.prepared(data)
    evaluator.buildEvaluator(data)
    found = search.makeCopy().search(evaluator, data)
    if not isinstance(found, SearchResult):
        found = SearchResult(found)
    header = data.header
    selected, ranked, merits = _positions(found.selected, header, search.title()), None, None
    if found.ranked is not None:
        ranked, merits = _positions(found.ranked, header, search.title()), np.array(found.merits, dtype=float)
        if merits.shape != ranked.shape or not np.isin(selected, ranked).all():
            raise SchemeError(
                f"{search.title()} must give a merit for each attribute that it ranks or selects"
            )
    else:
        selected.sort()
        if isinstance(evaluator, SubsetEvaluator):
            selected = np.sort(
                _positions(evaluator.postProcess(selected.tolist()), header, evaluator.title())
            )
    introduction = text.introduction(
        header,
        found.text or f"\t{search.title()}\n",
        evaluator.toString(),
        of_subsets=isinstance(evaluator, SubsetEvaluator),
    )
    return Selection(selected, ranked, merits, np.array(header.left_out(), dtype=np.intp), introduction)


def _positions(columns: object, header: Header, scheme: str) -> Ints:
    """Return what a scheme gave as an array, once it is seen to hold distinct inputs."""
    if isinstance(columns, list | tuple | range | set | frozenset | np.ndarray):
        given = [int(at) for at in columns if isinstance(at, numbers.Integral)]
        if len(set(given) & set(header.inputs().tolist())) == len(columns):
            return np.array(given, dtype=np.intp)
    raise SchemeError(
        f"{scheme} must return distinct positions out of data.header.inputs(), not {columns!r:.80}"
    )
