"""An evaluator or a search under the conformance checks."""

from typing import Any, ClassVar

import numpy as np

from wekalike.conformance.subject import Snapshot, Subject
from wekalike.data.instances import Instances
from wekalike.filters.attribute.selection import AttributeSelection
from wekalike.selection.evaluator import AttributeEvaluator


class SelectingSubject(Subject):
    """Runs the scheme inside the AttributeSelection filter. Its result is the merits and the selection."""

    inapplicable: ClassVar[dict[str, str]] = dict.fromkeys(
        ("batch-and-single", "class-unseen", "unseen-labels", "exhibits"), "it gives no result for a test row"
    )

    def __init__(self, scheme: Any, data: Instances | None):
        super().__init__(scheme, data)
        self.capabilities = self.new_model().evaluator.getCapabilities()

    def new_model(self) -> AttributeSelection:
        """Pair a copy of the scheme with a built-in. An evaluator's partner ranks, so that merits show."""
        scheme = self.scheme.makeCopy()
        if scheme.role == "evaluator":
            search = "Ranker" if isinstance(scheme, AttributeEvaluator) else "GreedyStepwise -R"
            return AttributeSelection(evaluator=scheme, search=search)
        ranks = issubclass(scheme.evaluator_class, AttributeEvaluator)
        return AttributeSelection(
            evaluator="InfoGainAttributeEval" if ranks else "CfsSubsetEval", search=scheme
        )

    def batch(self, model: Any, data: Instances) -> Snapshot:
        """Return a row for each attribute: its merit, and whether it was selected."""
        merits, _ = model.learned.by_attribute(model.header)
        return Snapshot.of(np.column_stack([merits, np.isin(np.arange(len(merits)), model.learned.selected)]))

    row_by_row = batch
