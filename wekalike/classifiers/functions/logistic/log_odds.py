"""Reading any classifier whose probabilities are the softmax of linear scores."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.classifiers.functions.logistic.model.explanation import explanations
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel, option_label_position
from wekalike.classifiers.functions.logistic.model.terms import Terms
from wekalike.data.instances import Instance, Instances
from wekalike.runtime.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd


class LogOddsClassifier(Classifier):
    """Gives scores, coefficients and explanations from the `linear_model` of a subclass."""

    extremes_matter = True

    @property
    def linear_model(self) -> LinearModel:
        """The trained weights."""
        raise NotImplementedError

    def _model_rows(self, data: Instances) -> Instances:
        """Return matched rows as `linear_model` reads them."""
        return data

    def _reference_class(self, model: LinearModel) -> int:
        """Return the class that odds are against."""
        return int(model.present[0])

    def scores(self, data: Instances) -> Floats:
        """Return rows × labels raw scores for ``data``. Their differences are log odds."""
        return self.linear_model.scores(self._model_rows(self.matched(data)).store).T

    def coefficients(self) -> pd.DataFrame:
        """Return the log odds of the positive label by term, in the data's own units.

        With more than two classes, each but the reference class gets a set of rows. The columns are
        class, term, coefficient, odds_ratio, reference_level (the label that a nominal term is compared
        with) and separated (True where only the penalty keeps the coefficient finite).
        """
        return Terms.of(self.linear_model).table(self._reference_class(self.linear_model))

    def explain(
        self, instance: Instance | Instances | pd.DataFrame, label: str | None = None
    ) -> pd.DataFrame:
        """Return each attribute's share of a row's score for ``label`` (default: the predicted one).

        The score is the label's log odds against the others. The baseline is that of the average training
        row, and the contributions add up to the score. ``instance`` may also be a data set or a DataFrame,
        which gives one long table with a ``row`` column.
        """
        model = self.linear_model
        data = self.matched(instance.as_instances() if isinstance(instance, Instance) else instance)
        if label is None:
            labels = self.decide(self.distributionsForInstances(data)).astype(np.intp)
        else:
            labels = np.full(len(data), option_label_position(model.header, label))
        table = explanations(model, self._model_rows(data), labels)
        return table.drop(columns="row") if isinstance(instance, Instance) else table
