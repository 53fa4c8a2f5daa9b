"""Selecting attributes of the open data."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wekalike import workflow
from wekalike.base.filter import Filter
from wekalike.base.options import OptionHandler
from wekalike.base.scheme import from_spec
from wekalike.data.header import Header
from wekalike.evaluation.folds.options import GROUP, TIME
from wekalike.explorer.state.dataset import (
    FILTERED_FILE,
    DataSpec,
    DataState,
    Repeat,
    column_text,
    write_filtered,
)
from wekalike.explorer.state.files import Files
from wekalike.explorer.state.runs import Findings, Run, RunList
from wekalike.explorer.state.settings import Settings, spec_text
from wekalike.explorer.state.tasks import Workers
from wekalike.runtime import trust
from wekalike.runtime.errors import CapabilityError, OptionError
from wekalike.runtime.text import cut_short, listing
from wekalike.selection.options import FOLDS, SEED

_MOST_BARS, _MOST_NAMES = 30, 10


class Folding(OptionHandler):
    """Whether to select again in each fold."""

    folds, seed, group, time = FOLDS, SEED, GROUP, TIME


@dataclass(eq=False)
class SelectionRun(Run):
    """A selection by an ``evaluator`` and a ``search``."""

    evaluator: Any = None
    search: Any = None

    def as_filter(self) -> Filter:
        """Return the filter that selects in this way from whatever rows it is trained on."""
        step: Filter = from_spec("AttributeSelection", "filter")
        step.set_option("evaluator", self.evaluator.makeCopy())
        step.set_option("search", self.search.makeCopy())
        return step


class Selecting:
    """The forms and the runs of the page that selects attributes."""

    def __init__(self, files: Files, workers: Workers, data: DataState):
        self._files, self._data = files, data
        self.folding = Settings(Folding())
        self.runs = RunList[SelectionRun](workers)

    @functools.cached_property
    def evaluator(self) -> Settings[Any]:
        """The chosen evaluator."""
        return Settings(from_spec("CfsSubsetEval"))

    @functools.cached_property
    def search(self) -> Settings[Any]:
        """The chosen search."""
        return Settings(from_spec("BestFirst"))

    def suit_search(self) -> None:
        """Change to the evaluator's usual search, if the chosen one does not go with it."""
        from wekalike.selection.selecting import check_pair, usual_search

        try:
            check_pair(self.evaluator.handler, self.search.handler)
        except OptionError:
            self.search.choose(usual_search(self.evaluator.handler))

    def start(self) -> SelectionRun:
        """Begin to select among the attributes that the Data page shows."""
        stage, folding = self._data.required(), self.folding.checked()
        evaluator, search, spec = self.evaluator.checked(), self.search.checked(), stage.spec
        if spec.filters and folding.folds:
            raise OptionError(
                "the filters have seen all the rows, so the folds would agree more than they should. "
                "Clear the folds, or undo the filters."
            )
        self._files.checked(spec.path)
        about = [os.path.basename(spec.path), *(step.title() for step in spec.filters), search.title()]
        run = SelectionRun(
            evaluator.title(), " · ".join(about), f"{spec_text(evaluator)} with {spec_text(search)}"
        )
        run.evaluator, run.search = evaluator, search
        before = spec.repeat(stage.unfiltered.header) if spec.filters else None
        path = self._files.new_path(FILTERED_FILE)
        return self.runs.start(
            run, functools.partial(_select, evaluator, search, folding, spec, before, path)
        )


def _select(
    evaluator: Any, search: Any, folding: Folding, spec: DataSpec, before: Repeat | None, path: str
) -> Iterator[Any]:
    """Select from the file or, if filters come ``before``, from their output, written to ``path``."""
    from wekalike.report.layout import Page, Section, picture
    from wekalike.report.selection import select_attributes

    with trust.collecting():  # The result keeps the concerns.
        source = spec.source() if before is None else _filtered_source(path, write_filtered(spec, path))
        result = select_attributes(evaluator, source, search, **folding.option_values())
    repeat = Repeat(result.command(), result.python())
    if before is not None:
        repeat = Repeat(f"{before.command} &&\n{repeat.command}", f"{before.python}\n{repeat.python}")
    cautions = [concern.message for concern in result.concerns]
    yield Findings(cut_short(result.report()), cautions, repeat, f"{len(result.names):,} selected")
    height = 0.6 + 0.19 * min(len(result.to_pandas()), _MOST_BARS)
    try:
        pictures = [picture(functools.partial(result.plot, _MOST_BARS), 4.5, height)]
    except CapabilityError:  # There was no attribute to choose from.
        pictures = []
    title = f"{evaluator.title()} on {os.path.basename(spec.path)}"
    chosen = f"Selected: {listing(result.names, _MOST_NAMES) if result.names else 'none'}."
    yield Page(title, chosen, cautions, [Section("", pictures)], model=result.report())


def _filtered_source(path: str, header: Header) -> workflow.Source:
    """Name the class and the columns that are left out again, since ARFF does not keep those."""
    left_out = ",".join(column_text(header, column) for column in header.left_out())
    return workflow.Source(path, target=header.class_attribute.name(), ignore=left_out)
