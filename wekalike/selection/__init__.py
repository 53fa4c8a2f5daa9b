"""Attribute selection: evaluators, searches, and `AttributeSelection`, which runs one with the other."""

from typing import TYPE_CHECKING

from wekalike.base.lookup import registry
from wekalike.runtime.lazy import exports

if TYPE_CHECKING:  # For editors and type checkers. At run time, each name is imported on first use.
    from wekalike.selection.attribute_selection import AttributeSelection as AttributeSelection
    from wekalike.selection.evaluator import ASEvaluation as ASEvaluation
    from wekalike.selection.evaluator import AttributeEvaluator as AttributeEvaluator
    from wekalike.selection.evaluator import SubsetEvaluator as SubsetEvaluator
    from wekalike.selection.evaluators.cfs import CfsSubsetEval as CfsSubsetEval
    from wekalike.selection.evaluators.correlation import CorrelationAttributeEval as CorrelationAttributeEval
    from wekalike.selection.evaluators.entropy import GainRatioAttributeEval as GainRatioAttributeEval
    from wekalike.selection.evaluators.entropy import InfoGainAttributeEval as InfoGainAttributeEval
    from wekalike.selection.evaluators.entropy import (
        SymmetricalUncertAttributeEval as SymmetricalUncertAttributeEval,
    )
    from wekalike.selection.evaluators.relief import ReliefFAttributeEval as ReliefFAttributeEval
    from wekalike.selection.evaluators.wrapper import WrapperSubsetEval as WrapperSubsetEval
    from wekalike.selection.search import ASSearch as ASSearch
    from wekalike.selection.search import SearchResult as SearchResult
    from wekalike.selection.searches.best_first import BestFirst as BestFirst
    from wekalike.selection.searches.greedy import GreedyStepwise as GreedyStepwise
    from wekalike.selection.searches.ranker import Ranker as Ranker

# class name, which is also Weka's: module in this package
_EVALUATORS = {
    "CfsSubsetEval": "evaluators.cfs",
    "CorrelationAttributeEval": "evaluators.correlation",
    "GainRatioAttributeEval": "evaluators.entropy",
    "InfoGainAttributeEval": "evaluators.entropy",
    "ReliefFAttributeEval": "evaluators.relief",
    "SymmetricalUncertAttributeEval": "evaluators.entropy",
    "WrapperSubsetEval": "evaluators.wrapper",
}
_SEARCHES = {
    "BestFirst": "searches.best_first",
    "GreedyStepwise": "searches.greedy",
    "Ranker": "searches.ranker",
}


def _register(role: str, modules: dict[str, str]) -> dict[str, str]:
    schemes = {name: (module, name) for name, module in modules.items()}
    return registry.register(__name__, role, "weka.attributeSelection", schemes)


_HOMES = {
    "ASEvaluation": ".evaluator",
    "ASSearch": ".search",
    "AttributeEvaluator": ".evaluator",
    "AttributeSelection": ".attribute_selection",
    "SearchResult": ".search",
    "SubsetEvaluator": ".evaluator",
    **_register("evaluator", _EVALUATORS),
    **_register("search", _SEARCHES),
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
