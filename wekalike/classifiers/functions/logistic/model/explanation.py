"""Each attribute's share of a row's score."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel, sum_by_attribute
from wekalike.data.cells import cell_text, is_unseen
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError
from wekalike.runtime.threads import row_blocks

if TYPE_CHECKING:
    import pandas as pd


def explanations(model: LinearModel, data: Instances, labels: Ints) -> pd.DataFrame:
    """Split each row's score for its entry in ``labels`` into a baseline and a share per attribute.

    The score is the label's lead over the other labels' mean. With w the weights of that lead, an
    attribute's share is Σ w·(x − mean) over its columns, and the baseline is the score at the means.
    """
    import pandas as pd

    absent = np.setdiff1d(labels, model.present)
    if len(absent):
        raise OptionError(f"no training row had the class {model.labels[absent[0]]!r}, so it has no score")
    leads = _leads(model)
    baselines = leads @ np.append(model.means, 1)
    header, inputs = model.header, model.header.inputs()

    records = []
    for block in row_blocks(len(data), max(len(header), len(model.means))):
        cells = data.store.block(block).dense()
        effects = leads[labels[block], :-1] * (model.inputs(cells) - model.means)
        shares, unseen = sum_by_attribute(effects, model.columns.source, len(header)), is_unseen(cells)
        for at, row in enumerate(range(len(data))[block]):
            records.append((row, "(baseline)", "", baselines[labels[row]]))
            for column in inputs[np.argsort(-abs(shares[at, inputs]), kind="stable")].tolist():
                value = "(new label)" if unseen[at, column] else cell_text(data, column, cells[at, column])
                records.append((row, header.names[column], value, shares[at, column]))
    return pd.DataFrame(records, columns=["row", "attribute", "value", "contribution"])


def _leads(model: LinearModel) -> Floats:
    """Return labels × (columns + 1): each label's weights and intercept, less the mean of the others'."""
    theta = model.theta
    others = theta[model.present].sum(axis=0) - theta[model.present]
    leads = np.zeros(theta.shape)
    leads[model.present] = theta[model.present] - others / max(len(model.present) - 1, 1)
    return leads
