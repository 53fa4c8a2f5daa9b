"""Coefficients with their standard errors, tests and intervals, in the data's own units.

They are Wald's, from `Covariance`, unless training has left a `Profile`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.base.records import record, require_indices, require_shape
from wekalike.classifiers.functions.logistic.analysis.covariance import Covariance, term_contrasts
from wekalike.classifiers.functions.logistic.analysis.results import (
    LogisticAnalysis,
    MarginalEffects,
    Profile,
    TermTests,
)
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
    rows: int | None  # that were used; None if the model's file does not say
    incomplete_rows: int  # that complete_cases left out
    class_counts: dict[str, float]  # the weight of each class's rows
    method: str  # says how the intervals and p-values were made
    clustered_by: str | None  # the column within whose groups the standard errors allow for correlation
    term_tests: pd.DataFrame | None  # term, statistic, df, p, test
    marginal_effects: pd.DataFrame | None  # class, term, effect, std_error, z, p, lower, upper

    @property
    def events(self) -> float | None:
        """The rows, by weight, that are not of the reference class."""
        others = (count for label, count in self.class_counts.items() if label != self.reference_class)
        return None if self.rows is None else sum(others)

    def notes(self) -> list[str]:
        """Return sentences on the rows and events used, and on the method."""
        notes = []
        if self.rows is not None:
            counts = {label: f"{count:,.10g}" for label, count in self.class_counts.items()}
            events = [
                f"{count} ({label})" for label, count in counts.items() if label != self.reference_class
            ]
            total = sum(self.class_counts.values())
            weight = "" if math.isclose(total, self.rows) else f", with a total weight of {total:,.10g}"
            notes.append(f"Rows used: {self.rows:,}{weight}. Events: {', '.join(events) or 0}.")
        if self.incomplete_rows:
            notes.append(f"Incomplete rows left out: {self.incomplete_rows:,}.")
        return [*notes, self.method] if self.method else notes

    def __str__(self) -> str:
        separated = self.table["separated"]
        shown = self.table.drop(columns=["reference_level", "separated"]).dropna(axis=1, how="all")
        if separated.any():
            shown[""] = np.where(separated, printing.SEPARATED_MARK, "")
        fit = {"Log-likelihood": self.log_likelihood, "AIC": self.aic, "BIC": self.bic}
        lines = [
            f"Inference: log odds against {self.reference_class!r}, with {self.level * 100:g}% intervals",
            _table_text(shown),
            *printing.table_notes(self.reference_levels, bool(separated.any())),
            *self.notes(),
            *(f"{name}: {value:.4f}" for name, value in fit.items() if not math.isnan(value)),
            *(f"Withheld, because {reason}." for reason in self.withheld),
        ]
        if self.term_tests is not None:
            lines += ["", "Tests for leaving out each term", _table_text(self.term_tests)]
        if self.marginal_effects is not None:
            lines += ["", "Average marginal effects on the probability", _table_text(self.marginal_effects)]
        return printing.lines(lines)


def _table_text(table: pd.DataFrame) -> str:
    return table.to_string(index=False, na_rep="?", float_format="{:.4g}".format) if len(table) else "(none)"


def normal_quantile(level: float) -> float:
    """Return the half-width, in standard errors, of an interval of confidence ``level``."""
    from statistics import NormalDist

    if not 0 < level < 1:
        raise OptionError(f"level must be between 0 and 1, such as 0.95, not {level!r}")
    return NormalDist().inv_cdf((1 + level) / 2)


def chi_squared_tail(statistics: Floats | float, degrees: Floats | int) -> Any:
    """Return the p-values of chi-squared ``statistics`` with these ``degrees`` of freedom."""
    from scipy.special import chdtrc

    return chdtrc(degrees, statistics)


def infer(
    model: LinearModel,
    likelihood: Likelihood,
    analysis: LogisticAnalysis | None,
    reference: int,
    level: float,
) -> Inference:
    """Return the inference for every class against ``reference``, with intervals of confidence ``level``."""
    import pandas as pd

    if reference not in model.present:
        raise OptionError(
            f"no training row had the class {model.labels[reference]!r}; choose another reference"
        )
    terms = Terms.of(model)
    columns = terms.table_columns(reference)
    estimates, clusters = columns["coefficient"], analysis.clusters if analysis else None
    errors, parameters, withheld = np.full(len(estimates), np.nan), math.nan, list(likelihood.withheld)
    if likelihood.hessian is not None:
        covariance = Covariance(likelihood.hessian, clusters)
        errors = covariance.standard_errors(term_contrasts(terms, likelihood.labels, reference))
        # The criteria are for a fit at the likelihood's maximum, which Firth's is not.
        parameters = math.nan if analysis and analysis.is_firth else covariance.axes.rank
        if collinear := _names_where(np.isnan(errors), columns["term"]):
            withheld.append(
                f"the data cannot tell apart the effects of constant or collinear terms: {collinear}"
            )

    tests = _wald_columns(estimates, errors, level)
    if analysis and analysis.profile:
        tests |= _profile_columns(analysis.profile, estimates, level, reference in likelihood.labels)
        is_lacking = np.isnan(tests["lower"] + tests["upper"] + tests["p"]) & ~np.isnan(errors)
        if unsettled := _names_where(is_lacking, columns["term"]):
            withheld.append(f"the search along the profile likelihood did not settle for {unsettled}")
    table = {
        **{name: columns[name] for name in ("class", "term", "coefficient")},
        **tests,
        "odds_ratio": columns["odds_ratio"],
        "odds_ratio_lower": odds_ratios(tests["lower"]),
        "odds_ratio_upper": odds_ratios(tests["upper"]),
        **{name: columns[name] for name in ("reference_level", "separated")},
    }
    counts = analysis.sample.class_weights.tolist() if analysis else []
    margins = analysis.marginal_effects if analysis else None
    return Inference(
        pd.DataFrame(table, copy=False),
        model.labels[reference],
        terms.reference_levels,
        level,
        likelihood.fitted,
        likelihood.null,
        aic=2 * parameters - 2 * likelihood.fitted,
        bic=math.log(likelihood.weight) * parameters - 2 * likelihood.fitted,
        withheld=withheld,
        rows=analysis.sample.rows if analysis else None,
        incomplete_rows=analysis.sample.incomplete if analysis else 0,
        class_counts={model.labels[at]: count for at, count in enumerate(counts) if count},
        method="" if likelihood.hessian is None else _method(analysis),
        clustered_by=clusters.name if clusters else None,
        term_tests=_term_table(analysis.term_tests) if analysis and analysis.term_tests else None,
        marginal_effects=_effect_table(margins, model, reference, level) if margins else None,
    )


def _names_where(marks: Any, names: list[str]) -> str:
    return listing(list(dict.fromkeys(names[at] for at in np.flatnonzero(marks))))


def _wald_columns(estimates: Floats, errors: Floats, level: float) -> dict[str, Floats]:
    with np.errstate(invalid="ignore", divide="ignore"):
        z, margin = estimates / errors, normal_quantile(level) * errors
    return {
        "std_error": errors,
        "z": z,
        "p": _two_tails(z),
        "lower": estimates - margin,
        "upper": estimates + margin,
    }


def _profile_columns(
    profile: Profile, estimates: Floats, level: float, is_reversed: bool
) -> dict[str, Floats]:
    """Return tests and limits from a ``profile``, which may be for the other class. z is the signed root."""
    if level != profile.level:
        raise OptionError(
            f"this model's profile-likelihood intervals are for the level {profile.level:g}, and others need "
            f"the training rows. Train it with level={level:g} (-level)."
        )
    z = np.copysign(np.sqrt(profile.statistics), estimates)
    lower, upper = (-profile.upper, -profile.lower) if is_reversed else (profile.lower, profile.upper)
    return {"z": z, "p": _two_tails(z), "lower": lower.copy(), "upper": upper.copy()}


def _two_tails(z: Floats) -> Floats:
    return np.array([math.erfc(abs(score) / math.sqrt(2)) for score in z.tolist()])


def _method(analysis: LogisticAnalysis | None) -> str:
    estimates = "Firth's correction, with " if analysis and analysis.is_firth else ""
    if analysis and analysis.profile:
        return f"{estimates}profile-likelihood intervals and penalised likelihood-ratio p-values."
    if analysis and (clusters := analysis.clusters):
        return (
            f"{estimates}Wald intervals and p-values, from standard errors that are robust to clustering by "
            f"{clusters.name!r} ({clusters.count:,} groups)."
        )
    return f"{estimates}Wald intervals and p-values."


def _term_table(tests: TermTests) -> pd.DataFrame:
    import pandas as pd

    p = chi_squared_tail(tests.statistics, tests.degrees)
    columns = {"term": tests.terms, "statistic": tests.statistics, "df": tests.degrees.astype(int), "p": p}
    return pd.DataFrame(columns).assign(test=tests.method)


def _effect_table(margins: MarginalEffects, model: LinearModel, reference: int, level: float) -> pd.DataFrame:
    """List the effects on every class or, of two, on the one that is not the ``reference``."""
    import pandas as pd

    labels = model.present if len(model.present) > 2 else np.setdiff1d(model.present, reference)
    effects, errors = margins.effects.T[labels].ravel(), margins.errors.T[labels].ravel()
    names = {
        "class": [model.labels[at] for at in labels for _ in margins.names],
        "term": margins.names * len(labels),
    }
    return pd.DataFrame({**names, "effect": effects, **_wald_columns(effects, errors, level)})
