"""Wald inference, in the data's own units.

Near the maximum of the likelihood, the weights are normal with the covariance H⁻¹, where H is the Hessian
of minus the log-likelihood. A term is a combination cᵀθ of the weights, so its variance is cᵀH⁻¹c.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wekalike.base.records import record, require_indices, require_shape
from wekalike.classifiers.functions.logistic.model import printing
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel
from wekalike.classifiers.functions.logistic.model.terms import Terms, odds_ratios
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import listing

if TYPE_CHECKING:
    import pandas as pd


@record("likelihood", version=1)
@dataclass(frozen=True)
class Likelihood:
    """What training leaves behind for inference."""

    fitted: float  # the log-likelihood
    null: float  # that of the intercepts alone
    weight: float  # of the training rows
    withheld: list[str]  # the reasons why inference would mislead
    labels: Ints  # the classes that have weights of their own
    hessian: Floats | None  # square, over labels × (columns + 1); None if inference is withheld

    def check_against(self, model: LinearModel) -> None:
        """Require the labels and the Hessian to fit ``model``."""
        require_shape(self.labels, (None,), "labels")
        require_indices(self.labels, len(model.labels), "labels")
        if self.hessian is not None:
            side = len(self.labels) * (len(model.means) + 1)
            require_shape(self.hessian, (side, side), "hessian")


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
        separated = self.table["separated"]
        shown = self.table.drop(columns=["reference_level", "separated"]).dropna(axis=1, how="all")
        if separated.any():
            shown[""] = np.where(separated, printing.SEPARATED_MARK, "")
        fit = {"Log-likelihood": self.log_likelihood, "AIC": self.aic, "BIC": self.bic}
        return printing.lines(
            [
                f"Inference: log odds against {self.reference_class!r}, with {self.level * 100:g}% intervals",
                shown.to_string(index=False, na_rep="?", float_format="{:.4g}".format),
                *printing.table_notes(self.reference_levels, bool(separated.any())),
                *(f"{name}: {value:.4f}" for name, value in fit.items() if not math.isnan(value)),
                *(f"Withheld, because {reason}." for reason in self.withheld),
            ]
        )


def infer(model: LinearModel, likelihood: Likelihood, reference: int, level: float) -> Inference:
    """Return the inference for every class against ``reference``, with intervals of confidence ``level``."""
    from statistics import NormalDist

    if not 0 < level < 1:
        raise OptionError(f"level must be between 0 and 1, such as 0.95, not {level!r}")
    if reference not in model.present:
        raise OptionError(
            f"no training row had the class {model.labels[reference]!r}; choose another reference"
        )
    terms = Terms.of(model)
    table = terms.table(reference)
    estimates = table["coefficient"].to_numpy()
    errors, parameters, withheld = np.full(len(estimates), np.nan), math.nan, list(likelihood.withheld)
    if likelihood.hessian is not None:
        errors, parameters = _standard_errors(likelihood, terms, reference)
        if collinear := table["term"][np.isnan(errors)].unique().tolist():
            withheld.append(
                f"the data cannot tell apart the effects of constant or collinear terms: {listing(collinear)}"
            )

    z, margin = estimates / errors, NormalDist().inv_cdf((1 + level) / 2) * errors
    table = table[["class", "term", "coefficient"]].assign(
        std_error=errors,
        z=z,
        p=[math.erfc(abs(score) / math.sqrt(2)) for score in z],
        lower=estimates - margin,
        upper=estimates + margin,
        odds_ratio=table["odds_ratio"],
        odds_ratio_lower=odds_ratios(estimates - margin),
        odds_ratio_upper=odds_ratios(estimates + margin),
        reference_level=table["reference_level"],
        separated=table["separated"],
    )
    return Inference(
        table,
        model.labels[reference],
        terms.reference_levels,
        level,
        likelihood.fitted,
        likelihood.null,
        aic=2 * parameters - 2 * likelihood.fitted,
        bic=math.log(likelihood.weight) * parameters - 2 * likelihood.fitted,
        withheld=withheld,
    )


def _standard_errors(likelihood: Likelihood, terms: Terms, reference: int) -> tuple[Floats, int]:
    """Return the standard errors by compared class and term, and the number of free parameters.

    With the eigenvalues λ and eigenvectors v of the Hessian, cᵀH⁻¹c = Σ (c·v)²/λ. Redundant indicators and
    collinear columns give eigenvalues of 0. A term with c·v = 0 for all of those has a proper error all the
    same; any other gets NaN.
    """
    assert likelihood.hessian is not None
    diagonal = np.diag(likelihood.hessian)
    scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1))  # so that no column's unit decides what is 0
    values, vectors = np.linalg.eigh(likelihood.hessian * scale * scale[:, None])
    is_flat = values < 1e-12 * values[-1]
    # By class, eigenvectors × (columns + 1). The class that always scores 0 has no part in them.
    parts = (vectors * scale[:, None]).reshape(len(likelihood.labels), -1, len(values)).transpose(0, 2, 1)
    part_of = dict(zip(likelihood.labels.tolist(), parts, strict=True))
    errors = []
    for label in terms.compared(reference).tolist():
        squares = terms.combine(part_of.get(label, 0) - part_of.get(reference, 0)) ** 2  # (c·v)²
        is_determined = squares[is_flat].sum(axis=0) <= 1e-10 * squares.sum(axis=0)
        errors.append(np.where(is_determined, np.sqrt((1 / values[~is_flat]) @ squares[~is_flat]), np.nan))
    return np.concatenate(errors), int((~is_flat).sum())
