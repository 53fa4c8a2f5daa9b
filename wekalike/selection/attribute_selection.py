"""Weka's object for selecting attributes, and for seeing how steady the choice is across folds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, overload

import numpy as np

from wekalike.base.guards import data_checks, preparation
from wekalike.base.options import Option, OptionHandler
from wekalike.base.scheme import from_spec
from wekalike.data.header import Header
from wekalike.data.instances import Instance, Instances
from wekalike.data.matching import match
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.fold_result import once_per_topic
from wekalike.evaluation.folds import folds_of, method_name
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError, SchemeError
from wekalike.selection import text
from wekalike.selection.evaluator import ASEvaluation, SubsetEvaluator, require_instances
from wekalike.selection.search import ASSearch
from wekalike.selection.selecting import (
    Selection,
    check_pair,
    evaluator_option,
    search_option,
    select,
    usual_search,
    with_default_class,
)

if TYPE_CHECKING:
    import pandas as pd


class AttributeSelection(OptionHandler):
    """Selects attributes with an ``evaluator`` and a ``search``, each an object or a name with flags.

    Without a search, an attribute evaluator gets Ranker and a subset evaluator BestFirst. With ``xval``, the
    selection is repeated on the training rows of each of ``folds`` folds, which ``seed`` shuffles.

    >>> import wekalike
    >>> selection = AttributeSelection(evaluator="InfoGainAttributeEval", search="Ranker -N 2")
    >>> selection.SelectAttributes(wekalike.read("datasets/iris.arff"))
    >>> selection.selectedAttributes()
    [2, 3, 4]
    """

    evaluator = evaluator_option()
    search = search_option()
    xval = Option(False, None, "Also select in each fold of a cross-validation.")
    folds = Option(10, None, "The number of folds.", minimum=2)
    seed = Option(1, None, "The seed that shuffles the rows into folds.")

    def __init__(self, **options: Any):
        super().__init__(**options)
        self._has_own_search = "search" in options
        self.setEvaluator(self.evaluator)
        self._data: Instances | None = None
        self._selection: Selection | None = None
        self._in_folds: list[Selection] = []
        self._folds_title = ""

    def setEvaluator(self, evaluator: ASEvaluation | str) -> None:
        """Choose the evaluator."""
        self.evaluator = evaluator
        if not self._has_own_search:
            self.search = from_spec(usual_search(self.evaluator))

    def setSearch(self, search: ASSearch | str) -> None:
        """Choose the search."""
        self.search, self._has_own_search = search, True

    def setXval(self, xval: bool) -> None:
        """Choose whether `SelectAttributes` also cross-validates."""
        self.xval = xval

    def setFolds(self, folds: int) -> None:
        """Choose the number of folds."""
        self.folds = folds

    def setSeed(self, seed: int) -> None:
        """Choose the seed of the folds."""
        self.seed = seed

    def setRanking(self, ranking: bool) -> None:
        """Turn ranking on or off in a search that has the choice, such as GreedyStepwise."""
        if "ranking" in self.search.declared:
            self.search.set_option("ranking", ranking)

    def SelectAttributes(self, data: Instances) -> None:
        """Select attributes of ``data``, which stays unchanged. Without a class, its last column is used."""
        require_instances(data, self.title())
        check_pair(self.evaluator, self.search)
        self._selection, self._in_folds = None, []
        if self.evaluator.getCapabilities().classes is not None:
            data = data.derive(with_default_class(data.header))
            preparation.refuse_id_class(data)
        self._data = data = self.evaluator.prepared(data)
        self.evaluator.getCapabilities().test_header(data.header, self.evaluator.title())
        if self.xval:
            folds_of(data, self.folds, self.seed)  # Too many folds are refused before the work.
        preparation.announce_left_out(data.header, "CLASSIFIER")
        data_checks.check_training(data)
        with explaining(), data_checks.already_done():
            self._selection = select(self.evaluator, self.search, data)
        if self.xval:
            self.CrossValidateAttributes()

    def CrossValidateAttributes(self) -> str:
        """Repeat the last selection on the training rows of each fold, and return `CVResultsString`."""
        data = self._done()[0]
        folds = folds_of(data, self.folds, self.seed)
        selections, concerns = [], []
        with progress.task("Selecting in folds", len(folds)) as advance:
            for fold in folds:
                with trust.collecting() as raised, progress.showing(None):
                    with explaining(), data_checks.training_fold():
                        selections.append(select(self.evaluator, self.search, data.take(fold.train)))
                    concerns.append(raised)
                advance(1)
        for concern in once_per_topic(concerns):
            trust.warn(*concern)
        how = "(stratified), " if data.classAttribute().isNominal() else ""
        if data.fold_keys is not None:
            how = f"({method_name('', data.fold_keys).removeprefix(', ')}), "
        self._in_folds, self._folds_title = selections, text.folds_title(len(folds), how, self.seed)
        return self.CVResultsString()

    def _done(self) -> tuple[Instances, Selection]:
        if self._data is None or self._selection is None:
            raise SchemeError("no attributes have been selected yet: call SelectAttributes first")
        return self._data, self._selection

    @property
    def header(self) -> Header:
        """The attributes of the data."""
        return self._done()[0].header

    @property
    def names(self) -> list[str]:
        """The names of the selected attributes, without the class."""
        return [self.header.names[at] for at in self._done()[1].selected.tolist()]

    def selectedAttributes(self) -> list[int]:
        """Return the positions from 0 of the selected attributes and then, as in Weka, that of the class."""
        return self._done()[1].columns(self.header)

    def numberAttributesSelected(self) -> int:
        """Return the number of selected attributes, without the class."""
        return len(self._done()[1].selected)

    def rankedAttributes(self) -> list[tuple[int, float]]:
        """Return the position and the merit of every ranked attribute, whether it is kept or not."""
        selection = self._done()[1]
        if selection.ranked is None or selection.merits is None:
            raise OptionError(f"{self.search.title()} made no ranking. Use Ranker, or GreedyStepwise -R.")
        return list(zip(selection.ranked.tolist(), selection.merits.tolist(), strict=True))

    @overload
    def reduceDimensionality(self, data: Instances) -> Instances: ...
    @overload
    def reduceDimensionality(self, data: Instance) -> Instance: ...
    def reduceDimensionality(self, data: Instances | Instance) -> Instances | Instance:
        """Return a copy of some rows, or of one, with only the selected attributes and the class."""
        if isinstance(data, Instance):
            return self.reduceDimensionality(data.as_instances())[0]
        require_instances(data, self.title())
        return match(data, self.header.select(self.selectedAttributes())).copy()

    def toResultsString(self) -> str:
        """Return Weka's report, with the table of the folds if there were any."""
        return self._done()[1].report(self.header) + (self.CVResultsString() if self._in_folds else "")

    def CVResultsString(self) -> str:
        """Return the table of mean merits and ranks, or of how often each attribute was selected."""
        if not self._in_folds:
            raise SchemeError("there were no folds: call CrossValidateAttributes first")
        if self._done()[1].ranked is None:
            return self._folds_title + text.counts_in_folds(self.header, self._counts(), len(self._in_folds))
        return self._folds_title + text.ranks_in_folds(self.header, *self._merits_and_ranks())

    def _counts(self) -> Ints:
        """Return in how many folds each attribute was selected."""
        selected = np.concatenate([fold.selected for fold in self._in_folds])
        return np.bincount(selected, minlength=len(self.header))

    def _merits_and_ranks(self) -> tuple[Floats, Floats]:
        """Return the merits and the ranks, each as folds × attributes."""
        merits, ranks = zip(*(fold.by_attribute(self.header) for fold in self._in_folds), strict=True)
        return np.array(merits), np.array(ranks)

    def contributions(self) -> Floats:
        """Return for each attribute the merit of the selected subset with it, less the merit without it."""
        data, selection = self._done()
        evaluator, subset, inputs = (
            self.evaluator.makeCopy(),
            selection.selected.tolist(),
            data.header.inputs(),
        )
        if not isinstance(evaluator, SubsetEvaluator):
            raise OptionError(f"{evaluator.title()} judges no subsets. rankedAttributes gives its merits.")
        with trust.collecting(), explaining(), data_checks.already_done():  # Any doubts have been raised.
            evaluator.buildEvaluator(data)
            changes = evaluator.evaluate_neighbours(subset, inputs) - evaluator.evaluateSubset(subset)
        contributions = np.full(len(data.header), np.nan)
        contributions[inputs] = np.where(np.isin(inputs, subset), -changes, changes)
        return contributions

    def to_pandas(self) -> pd.DataFrame:
        """Return a DataFrame with a row for each input, in the order of the ranking or the selected first.

        Its columns are ``attribute``, ``number`` (from 1) and ``selected``. A ranking adds ``merit`` and
        ``rank``. Folds add ``folds_selected``, and the means and deviations of a ranking's two columns.
        """
        import pandas as pd

        selection, header = self._done()[1], self.header
        positions = np.arange(len(header))
        columns: dict[str, Any] = {
            "attribute": header.names,
            "number": positions + 1,
            "selected": np.isin(positions, selection.selected),
        }
        if selection.ranked is not None:
            columns["merit"], ranks = selection.by_attribute(header)
            columns["rank"] = pd.Series(ranks).astype("Int64")
        if self._in_folds:
            columns["folds_selected"] = self._counts()
        if self._in_folds and selection.ranked is not None:
            for name, values in zip(("merit", "rank"), self._merits_and_ranks(), strict=True):
                columns[f"mean_{name}"], columns[f"{name}_deviation"] = (
                    values.mean(axis=0),
                    values.std(axis=0),
                )
        first = selection.selected if selection.ranked is None else selection.ranked
        order = np.concatenate([first, np.setdiff1d(header.inputs(), first)])
        return pd.DataFrame(columns).iloc[order].reset_index(drop=True)

    def __str__(self) -> str:
        return repr(self) if self._selection is None else self.toResultsString()
