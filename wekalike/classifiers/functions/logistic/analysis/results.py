"""The records of what was worked out from the training rows."""

from dataclasses import dataclass

from wekalike.base.records import record, require_shape
from wekalike.runtime.arrays import Floats


@record("logistic-sample", version=1)
@dataclass(frozen=True)
class Sample:
    """The rows that a model was fitted to."""

    rows: int
    incomplete: int  # the rows that complete_cases left out
    class_weights: Floats  # by declared label
    # By input, before any filter. Two models' rows are compared by these. Empty if inference is withheld.
    means: dict[str, float]


@record("logistic-clusters", version=1)
@dataclass(frozen=True)
class Clusters:
    """Rows that share a value of the column ``name`` may be correlated. There are ``count`` such values."""

    name: str
    count: int
    meat: Floats  # the middle of the sandwich H⁻¹·meat·H⁻¹, with the shape of the Hessian H


@record("logistic-profile", version=1)
@dataclass(frozen=True)
class Profile:
    """By term, intercept last: profile-likelihood limits, and the likelihood-ratio statistic against 0.

    The limits are log odds of the one class that has weights of its own.
    """

    level: float
    lower: Floats
    upper: Floats
    statistics: Floats


@record("logistic-term-tests", version=1)
@dataclass(frozen=True)
class TermTests:
    """For each term, with all of its columns: the chi-squared statistic for leaving it out."""

    method: str
    terms: list[str]
    statistics: Floats
    degrees: Floats  # of freedom


@record("logistic-marginal-effects", version=1)
@dataclass(frozen=True)
class MarginalEffects:
    """The average change in each declared class's probability, per unit or against the reference level."""

    names: list[str]
    effects: Floats  # names × labels
    errors: Floats


@record("logistic-analysis", version=1)
@dataclass(frozen=True)
class LogisticAnalysis:
    """All of the above. A part is None if it does not apply, was not asked for, or is withheld."""

    sample: Sample
    is_firth: bool
    clusters: Clusters | None = None
    profile: Profile | None = None
    term_tests: TermTests | None = None
    marginal_effects: MarginalEffects | None = None

    def check_sizes(self, labels: int, terms: int, side: int) -> None:
        """Require the arrays to suit so many ``labels`` and ``terms``, and a Hessian of this ``side``."""
        require_shape(self.sample.class_weights, (labels,), "class_weights")
        if self.clusters:
            require_shape(self.clusters.meat, (side, side), "meat")
        if self.profile:
            for name in ("lower", "upper", "statistics"):
                require_shape(getattr(self.profile, name), (terms,), name)
        if self.term_tests:
            for name in ("statistics", "degrees"):
                require_shape(getattr(self.term_tests, name), (len(self.term_tests.terms),), name)
        if margins := self.marginal_effects:
            for name in ("effects", "errors"):
                require_shape(getattr(margins, name), (len(margins.names), labels), name)
