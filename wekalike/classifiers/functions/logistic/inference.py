"""Wald inference for an unpenalised fit, in the data's own units."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wekalike.base.storable import storable
from wekalike.classifiers.functions.logistic.linear_model import LinearModel, odds_ratios
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import listing

if TYPE_CHECKING:
    import pandas as pd


@storable("likelihood")
@dataclass
class Likelihood:
    """What training leaves behind for inference. ``hessian`` is None if there are reasons to withhold it."""

    fitted: float  # the log-likelihood
    null: float  # that of the intercepts alone
    weight: float
    withheld: list[str]
    labels: Ints  # the class of each run of the Hessian's rows
    hessian: Floats | None = None


@dataclass
class Inference:
    """Coefficients with their uncertainty. A figure that would mislead is NaN, and ``withheld`` says why.

    Each row of ``table`` is the log odds of ``class`` against ``reference_class``. The term
    ``attribute=label`` compares that label with the attribute's entry in ``reference_levels``.
    """

    table: pd.DataFrame
    reference_class: str
    reference_levels: dict[str, str]
    level: float
    log_likelihood: float
    null_log_likelihood: float
    aic: float
    bic: float
    withheld: list[str]

    def __str__(self) -> str:
        fit = {"Log-likelihood": self.log_likelihood, "AIC": self.aic, "BIC": self.bic}
        levels = ", ".join(f"{name}={label}" for name, label in self.reference_levels.items())
        lines = [
            f"Inference: log odds against {self.reference_class!r}, with {self.level * 100:g}% intervals",
            self.table.dropna(axis=1, how="all").to_string(
                index=False, na_rep="?", float_format="{:.4g}".format
            ),
            *([f"Reference levels: {levels}"] if levels else []),
            *(f"{name}: {value:.4f}" for name, value in fit.items() if not math.isnan(value)),
            *(f"Withheld, because {reason}." for reason in self.withheld),
        ]
        return "\n".join(lines) + "\n"


@dataclass
class _Terms:
    """Each term is a weighted difference of two columns' weights. The intercept, last, involves them all."""

    names: list[str]
    plus: Ints
    minus: Ints  # the reference level's indicator, or -1
    per_unit: Floats
    at_origin: Floats  # the filtered columns where numbers are 0 and labels at their reference levels
    levels: dict[str, str]

    @classmethod
    def of(cls, model: LinearModel) -> _Terms:
        columns, header = model.columns, model.header
        indicators = np.flatnonzero(columns.is_indicator & model.used)
        sources, firsts = np.unique(columns.source[indicators], return_index=True)
        base = np.full(len(header), -1)
        base[sources] = indicators[firsts]
        is_base = np.arange(len(columns.source)) == base[columns.source]
        plus = np.flatnonzero(model.used & ~is_base)
        levels = {
            header.names[at]: header.attributes[at].labels[columns.label[base[at]] if base[at] >= 0 else 0]
            for at in np.unique(columns.source[header.label_counts[columns.source] > 0])
        }
        names = [*(columns.header.names[at] for at in plus), "Intercept"]
        at_origin = np.append((is_base - columns.shift) / columns.scale, 1)
        return cls(
            names, plus, base[columns.source[plus]], np.append(1 / columns.scale, 0), at_origin, levels
        )

    def __call__(self, values: Floats) -> Floats:
        """Turn a first axis of filtered columns and intercept into one of terms."""
        scaled = values * self.per_unit[:, None]
        return np.vstack([scaled[self.plus] - scaled[self.minus], self.at_origin @ values])


def infer(model: LinearModel, likelihood: Likelihood, reference: int, level: float) -> Inference:
    """Return the inference for every class against ``reference``."""
    from statistics import NormalDist

    import pandas as pd

    if not 0 < level < 1:
        raise OptionError(f"level must be between 0 and 1, such as 0.95, not {level!r}")
    if reference not in model.present:
        raise OptionError(
            f"no training row had the class {model.labels[reference]!r}; choose another reference"
        )
    terms, others = _Terms.of(model), [label for label in model.present.tolist() if label != reference]
    theta = np.column_stack([model.weights, model.intercepts])
    estimates = terms((theta[others] - theta[reference]).T).T.ravel()
    errors, parameters, withheld = np.full(len(estimates), np.nan), math.nan, list(likelihood.withheld)
    if likelihood.hessian is not None:
        errors, parameters = _standard_errors(likelihood, terms, others, reference)
        if tangled := list(dict.fromkeys(np.array(terms.names * len(others))[np.isnan(errors)].tolist())):
            withheld.append(
                f"the data cannot tell apart the effects of constant or collinear terms: {listing(tangled)}"
            )
    z, margin = estimates / errors, NormalDist().inv_cdf((1 + level) / 2) * errors
    table = {
        "class": [model.labels[label] for label in others for _ in terms.names],
        "term": terms.names * len(others),
        "coefficient": estimates,
        "std_error": errors,
        "z": z,
        "p": [math.erfc(abs(score) / math.sqrt(2)) for score in z],
        "lower": estimates - margin,
        "upper": estimates + margin,
        "odds_ratio": odds_ratios(estimates),
        "odds_ratio_lower": odds_ratios(estimates - margin),
        "odds_ratio_upper": odds_ratios(estimates + margin),
    }
    aic, bic = (cost * parameters - 2 * likelihood.fitted for cost in (2, math.log(likelihood.weight)))
    return Inference(
        pd.DataFrame(table),
        model.labels[reference],
        terms.levels,
        level,
        likelihood.fitted,
        likelihood.null,
        aic,
        bic,
        withheld,
    )


def _standard_errors(
    likelihood: Likelihood, terms: _Terms, others: list[int], reference: int
) -> tuple[Floats, int]:
    """Return the terms' standard errors, and the number of free parameters.

    The Hessian is singular along redundant indicators and collinear columns. A term that does not depend
    on those directions has a proper error all the same; any other gets NaN.
    """
    assert likelihood.hessian is not None
    diagonal = np.diag(likelihood.hessian)
    scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1))
    values, vectors = np.linalg.eigh(likelihood.hessian * scale * scale[:, None])
    is_flat = values < 1e-12 * values[-1]
    by_class = (vectors * scale[:, None]).reshape(len(likelihood.labels), -1, len(values))
    errors = []
    for label in others:
        contrast = (likelihood.labels == label).astype(float) - (likelihood.labels == reference)
        loadings = terms(np.tensordot(contrast, by_class, 1)) ** 2
        is_determined = loadings[:, is_flat].sum(axis=1) <= 1e-10 * loadings.sum(axis=1)
        errors.append(
            np.where(is_determined, np.sqrt(loadings[:, ~is_flat] @ (1 / values[~is_flat])), np.nan)
        )
    return np.concatenate(errors), int((~is_flat).sum())
