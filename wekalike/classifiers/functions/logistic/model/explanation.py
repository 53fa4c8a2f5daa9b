"""Each attribute's share of a row's score."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from wekalike.classifiers.explanations import contribution_table
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel, sum_by_attribute
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError

if TYPE_CHECKING:
    import pandas as pd


def explanations(model: LinearModel, data: Instances, labels: Ints) -> pd.DataFrame:
    """Split each row's score for its entry in ``labels`` into a baseline and a share per attribute.

    The score is the label's lead over the other labels' mean. With w the weights of that lead, an
    attribute's share is Σ w·(x − mean) over its columns, and the baseline is the score at the means.
    """
    absent = np.setdiff1d(labels, model.present)
    if len(absent):
        raise OptionError(f"no training row had the class {model.labels[absent[0]]!r}, so it has no score")
    leads = _leads(model)
    baselines = leads @ np.append(model.means, 1)

    def shares(rows: slice, cells: Floats) -> Floats:
        effects = leads[labels[rows], :-1] * (model.inputs(cells) - model.means)
        return sum_by_attribute(effects, model.columns.source, len(model.header))[:, data.header.inputs()]

    return contribution_table(data, baselines[labels], shares, "log odds", width=len(model.means))


def _leads(model: LinearModel) -> Floats:
    """Return labels × (columns + 1): each label's weights and intercept, less the mean of the others'."""
    theta = model.theta
    others = theta[model.present].sum(axis=0) - theta[model.present]
    leads = np.zeros(theta.shape)
    leads[model.present] = theta[model.present] - others / max(len(model.present) - 1, 1)
    return leads
