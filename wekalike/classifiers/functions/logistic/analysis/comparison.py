"""The likelihood-ratio test between two models, of which one is a special case of the other."""

import math
from typing import NamedTuple

import numpy as np

from wekalike.classifiers.functions.logistic.analysis.results import Sample
from wekalike.classifiers.functions.logistic.model.fit import LogisticFit
from wekalike.classifiers.functions.logistic.model.inference import chi_squared_tail
from wekalike.filters.attribute.remove import Remove
from wekalike.filters.terms.formula import Factor, Term, term_name
from wekalike.filters.terms.model_terms import ModelTerms
from wekalike.optim.curvature.hessian import principal_axes
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import listing

_REFUSAL = "there is no likelihood-ratio test, because"


class LikelihoodRatioTest(NamedTuple):
    """Twice the gain in log-likelihood, the number of parameters that it took, and the p-value."""

    statistic: float
    df: int
    p: float

    def __str__(self) -> str:
        return f"Likelihood-ratio test: chi-squared {self.statistic:.4f} on {self.df} df, p = {self.p:.4g}"


def compare(one: LogisticFit, other: LogisticFit) -> LikelihoodRatioTest:
    """Test the smaller of two fits against the larger, or raise an `OptionError` that says why not."""
    _require_same_rows(_sample(one), _sample(other))
    if _other_filters(one) != _other_filters(other):
        raise OptionError(f"{_REFUSAL} the models have different filters, and so may not be nested")
    small, large = sorted((one, other), key=_parameters)
    large_terms = _terms(large)
    if extra := [term_name(term) for term in _terms(small) if not _is_spanned(term, large_terms)]:
        raise OptionError(f"{_REFUSAL} the models are not nested: the larger lacks {listing(extra)}")
    degrees = _parameters(large) - _parameters(small)
    if not degrees:
        raise OptionError(f"{_REFUSAL} the two models are the same")
    statistic = max(2 * (large.likelihood.fitted - small.likelihood.fitted), 0)
    return LikelihoodRatioTest(statistic, degrees, float(chi_squared_tail(statistic, degrees)))


def _sample(fit: LogisticFit) -> Sample:
    """Return the rows of a fit whose likelihood may be compared."""
    if fit.likelihood.withheld:
        raise OptionError(f"{_REFUSAL} {fit.likelihood.withheld[0]}")
    if fit.analysis is None:
        raise OptionError(f"{_REFUSAL} a model's file does not say which rows it used. Train it again.")
    instead = "Test the larger model's terms with term_tests (-term-tests)."
    if fit.analysis.is_firth:
        raise OptionError(f"{_REFUSAL} Firth's penalty differs between two models. {instead}")
    if fit.analysis.clusters:
        raise OptionError(
            f"{_REFUSAL} rows with one {fit.analysis.clusters.name!r} are correlated. {instead}"
        )
    return fit.analysis.sample


def _require_same_rows(one: Sample, other: Sample) -> None:
    ours, theirs = (np.sort(sample.class_weights[sample.class_weights > 0]) for sample in (one, other))
    is_same = one.rows == other.rows and len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=1e-12)
    shared = one.means.keys() & other.means.keys()
    if not (is_same and all(math.isclose(one.means[at], other.means[at], abs_tol=1e-12) for at in shared)):
        raise OptionError(
            f"{_REFUSAL} the models were fitted to different rows ({one.rows:,} and {other.rows:,}). Train "
            "both on the rows that are complete for the larger model."
        )


def _parameters(fit: LogisticFit) -> int:
    assert fit.likelihood.hessian is not None
    return principal_axes(fit.likelihood.hessian).rank


def _other_filters(fit: LogisticFit) -> list[str]:
    """Return what the rows and the class went through, apart from the choice of terms."""
    filters = [step.spec() for step in fit.separate_filters if not isinstance(step, ModelTerms | Remove)]
    return [fit.model.header.class_attribute.name(), *filters]


def _terms(fit: LogisticFit) -> list[Term]:
    header, design = fit.model.header, fit.term_design
    terms = []
    for at in np.unique(fit.model.columns.source).tolist():
        name = header.names[at]
        plain = Factor(name, "labels" if header.attribute(at).isNominal() else "number", (at,), name)
        terms.append(design.term_of.get(name, (plain,)) if design else (plain,))
    return list(dict.fromkeys(terms))


def _is_spanned(term: Term, terms: list[Term]) -> bool:
    """Tell whether one of ``terms`` has, for each factor of ``term``, that factor or a more flexible one."""
    if len(term) == 1 and term[0].kind == "poly" and term[0].degree > 1:
        written_out = {term[0].argument, *(f"{term[0].argument}^{n}" for n in range(2, term[0].degree + 1))}
        if written_out <= set(map(term_name, terms)):
            return True
    return any(
        len(other) == len(term) and all(any(_includes(big, factor) for big in other) for factor in term)
        for other in terms
    )


def _includes(big: Factor, small: Factor) -> bool:
    """Tell whether ``big``, with the intercept, can fit every curve that ``small`` can."""
    if big == small:
        return True
    if big.kind == "poly" and small.name in (f"{big.argument}^{n}" for n in range(2, big.degree + 1)):
        return True
    if big.argument != small.argument:
        return False
    if small.kind == "number" or big.kind == "labels":
        return True
    if big.kind == small.kind == "spline":  # The knots lie at quantiles, so halving each stretch keeps them.
        return big.degree % small.degree == 0
    return big.kind == small.kind == "poly" and big.degree >= small.degree
