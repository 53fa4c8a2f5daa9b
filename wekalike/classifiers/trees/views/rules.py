"""Trees and decision lists as tables of rules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from wekalike.base.outline import Condition, Outline, joined_text
from wekalike.classifiers.trees.views.outlines import Decide
from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.runtime.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd


def outcome_columns(weights: Floats, predictions: Floats, header: Header, decide: Decide) -> dict[str, Any]:
    """Return the columns that say what some nodes predict, and from how many training rows."""
    import pandas as pd

    target, decisions = header.class_attribute, decide(predictions)
    if target.isDate():
        return {"prediction": pd.to_datetime(decisions.round(), unit="ms"), "weight": weights}
    if not target.isNominal():
        return {"prediction": decisions, "weight": weights}
    labels = pd.Categorical.from_codes(codes_of(decisions), pd.Index(target.labels))
    shares = {f"p({label})": column for label, column in zip(target.labels, predictions.T, strict=True)}
    return {"prediction": labels, "weight": weights, **shares}


def tree_rules(outline: Outline, header: Header, decide: Decide) -> pd.DataFrame:
    """Return one rule for each leaf, in the printed order."""
    import pandas as pd

    leaves = outline.leaves()
    texts = dict.fromkeys(leaves.tolist(), joined_text([], header))
    # For each depth of the present path, the conditions that hold there.
    path: list[dict[object, Condition]] = [{}]
    for node, condition in outline.conditions.items():
        del path[outline.depths[node] :]
        path.append({**path[-1], _subject(condition): condition})
        if node in texts:
            texts[node] = joined_text(path[-1].values(), header)
    outcomes = outcome_columns(outline.weights[leaves], outline.predictions[leaves], header, decide)
    return pd.DataFrame({"node": leaves, "conditions": list(texts.values()), **outcomes})


def _subject(condition: Condition) -> object:
    """Return a key that two bounds share if the deeper one, which is the tighter, can stand for both."""
    return (condition.column, condition.operator) if condition.operator[0] in "<>" else condition
