"""The last step of training: the intervals, tests and effects that need the rows."""

import dataclasses
from functools import cached_property

import numpy as np

from wekalike.base.guards import data_checks
from wekalike.classifiers.functions.logistic.analysis.clusters import clusters_of, no_surer_than_independent
from wekalike.classifiers.functions.logistic.analysis.covariance import Covariance, term_contrasts
from wekalike.classifiers.functions.logistic.analysis.results import (
    Clusters,
    LogisticAnalysis,
    Profile,
    Sample,
    TermTests,
)
from wekalike.classifiers.functions.logistic.model.fit import LogisticFit
from wekalike.classifiers.functions.logistic.model.inference import normal_quantile
from wekalike.classifiers.functions.logistic.model.terms import Terms
from wekalike.classifiers.functions.logistic.training.cases import Cases
from wekalike.classifiers.functions.logistic.training.training_set import TrainingSet
from wekalike.data.statistics.summary import summarize
from wekalike.optim import Descent, LineSearch, Objective, SmallDecrease
from wekalike.optim.curvature.hessian import principal_axes
from wekalike.optim.firth import FirthPenalty
from wekalike.optim.penalties import Frozen
from wekalike.optim.profile import Profiler
from wekalike.runtime import trust
from wekalike.runtime.arrays import Bools, Floats

FEW_CLUSTERS = 30


@dataclasses.dataclass
class Analyst:
    """Studies the ``fit`` whose solver ended at the weights ``theta`` on ``objective``."""

    training: TrainingSet
    objective: Objective
    theta: Floats
    fit: LogisticFit

    def analysis(
        self, level: float, wants_term_tests: bool, wants_marginal_effects: bool
    ) -> LogisticAnalysis:
        """Return what applies and what is wanted. ``level`` is the confidence of profile intervals."""
        basics = LogisticAnalysis(self._sample(), self._firth is not None)
        if self.fit.likelihood.hessian is None:
            return basics
        basics = dataclasses.replace(basics, clusters=self._clusters)
        if data_checks.is_training_fold():
            return basics
        if self._clusters and self._clusters.count < FEW_CLUSTERS:
            trust.warn(
                "few clusters",
                f"{self._clusters.name!r} has only {self._clusters.count} groups. With fewer than "
                f"{FEW_CLUSTERS}, standard errors that are clustered by it tend to be too small.",
            )
        margins = None
        if wants_marginal_effects:
            from wekalike.classifiers.functions.logistic.analysis.margins import marginal_effects

            margins = marginal_effects(self.fit, self._cases.data.labelled(), self._covariance)
        return dataclasses.replace(
            basics,
            # A likelihood takes the rows for independent, so clustered rows get Wald's statistics instead.
            profile=self._profile(level) if self._firth and not self._clusters else None,
            term_tests=self._term_tests() if wants_term_tests else None,
            marginal_effects=margins,
        )

    @property
    def _cases(self) -> Cases:
        return self.training.cases

    @property
    def _firth(self) -> FirthPenalty | None:
        return self.objective.penalty if isinstance(self.objective.penalty, FirthPenalty) else None

    @property
    def _hessian(self) -> Floats:
        assert self.fit.likelihood.hessian is not None
        return self.fit.likelihood.hessian

    def _sample(self) -> Sample:
        summary, means = self.training.summary, {}
        if self.fit.likelihood.hessian is not None and not data_checks.is_training_fold():
            raw = summarize(self._cases.data.labelled()) if self.fit.separate_filters else summary
            means = {raw.header.names[at]: float(raw.mean[at]) for at in raw.header.inputs().tolist()}
        class_weights = summary.label_weight[summary.labels_of(summary.header.class_index)]
        return Sample(summary.rows, self._cases.incomplete, class_weights, means)

    @cached_property
    def _clusters(self) -> Clusters | None:
        if self._cases.group is None:
            return None
        parameters = principal_axes(self._hessian).rank
        clusters = clusters_of(self.training, self._cases.group, self.theta, parameters)
        return no_surer_than_independent(clusters, self._hessian) if self._firth else clusters

    @cached_property
    def _covariance(self) -> Covariance:
        return Covariance(self._hessian, self._clusters)

    @cached_property
    def _terms(self) -> Terms:
        return Terms.of(self.fit.model)

    @cached_property
    def _contrasts(self) -> Floats:
        """A contrast per class and term, against the solver's last class."""
        return term_contrasts(self._terms, self.fit.likelihood.labels, int(self.training.labels[-1]))

    @cached_property
    def _profiler(self) -> Profiler:
        assert self._firth is not None
        return Profiler(self._firth, self.theta)

    def _profile(self, level: float) -> Profile:
        known = self._covariance.is_determined(self._contrasts)
        contrasts = self.training.layout.arranged(self._contrasts[known])
        lower, upper, statistics = np.full((3, len(known)), np.nan)
        if known.any():
            lower[known], upper[known] = self._profiler.limits(contrasts, normal_quantile(level) ** 2)
            statistics[known] = self._profiler.statistics(contrasts[:, None])
        return Profile(level, lower, upper, statistics)

    def _term_tests(self) -> TermTests:
        term_of_column = np.array(self.fit.term_names())
        names = list(dict.fromkeys(term_of_column[self._terms.own].tolist()))
        if self._clusters:
            method, test = "Wald", self._wald_test
        elif self._firth:
            method, test = "penalised likelihood ratio", self._penalised_test
        else:
            method, test = "likelihood ratio", self._likelihood_ratio_test
        results = np.reshape([test(term_of_column == name) for name in names], (len(names), 2))
        return TermTests(method, names, results[:, 0].copy(), results[:, 1].copy())

    # Each test takes the marked input columns of one term, and gives a statistic and its degrees of freedom.

    def _likelihood_ratio_test(self, columns: Bools) -> tuple[float, int]:
        is_kept = np.tile(np.append(~columns, True), len(self.theta))
        degrees = self._covariance.axes.rank - principal_axes(self._hessian[np.ix_(is_kept, is_kept)]).rank
        if not degrees:
            return np.nan, 0
        frozen = columns[self.training.layout.order]
        start = self.theta.copy()
        start[:, -1] += start[:, :-1] @ (self.training.problem.means * frozen)
        start[:, :-1] *= ~frozen
        without = Objective(self.training.problem, Frozen(frozen))
        loss = Descent(LineSearch(), SmallDecrease(1e-12)).solve(without, start).point.loss
        return max(2 * (loss + self.fit.likelihood.fitted), 0), degrees

    def _penalised_test(self, columns: Bools) -> tuple[float, int]:
        contrasts = self._contrasts_of(columns)
        if not self._covariance.is_determined(contrasts).all():
            return np.nan, 0
        return self._profiler.statistics(self.training.layout.arranged(contrasts)[None])[0], len(contrasts)

    def _wald_test(self, columns: Bools) -> tuple[float, int]:
        contrasts = self._contrasts_of(columns)
        spread = principal_axes(self._covariance.between(contrasts))
        if not self._covariance.is_determined(contrasts).all() or spread.rank < len(contrasts):
            return np.nan, 0
        estimates = contrasts @ self.training.layout.restored(self.theta).ravel()
        return float(((estimates @ spread.inverse_root) ** 2).sum()), len(contrasts)

    def _contrasts_of(self, columns: Bools) -> Floats:
        is_own = np.append(columns[self._terms.own], False)
        return self._contrasts.compress(np.tile(is_own, len(self._contrasts) // len(is_own)), axis=0)
