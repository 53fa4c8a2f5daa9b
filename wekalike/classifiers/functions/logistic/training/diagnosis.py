"""Whether a finished fit can be trusted, and what inference it allows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.guards import data_checks
from wekalike.classifiers.filter_effects import MAX_FILLED_SHARE, TOO_MUCH_FILLED
from wekalike.classifiers.functions.logistic.model.inference import Likelihood
from wekalike.classifiers.functions.logistic.training import separation
from wekalike.classifiers.functions.logistic.training.empty_cells import empty_cell_direction
from wekalike.classifiers.functions.logistic.training.training_set import TrainingSet
from wekalike.optim import ElasticNet, LogLoss, Objective, Point, Solution
from wekalike.optim.curvature import schedule
from wekalike.optim.curvature.preconditioners import BlockDiagonal, Preconditioner, solver
from wekalike.optim.firth import FirthPenalty
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import listing

CONVERGED, FAR = 1e-6, 1e-2  # shares of the objective that remain to be gained
WEAK_RIDGE = 1e-4  # Up to this, a ridge is no remedy for separation, and the fit is meant for inference.
MAX_SHIFT = 0.1  # in standard errors: how far from the likelihood's maximum a fit with inference may lie
# What a Hessian that nobody asked for may cost, in estimated microseconds: with a weak ridge, and otherwise.
_WEAK_RIDGE_BUDGET, _PENALISED_BUDGET = 200_000, 10_000
_MAX_UNASKED_PROFILES = 60  # Each of Firth's intervals takes fits of its own.
_ON_REQUEST = "gets them only on request: set report_inference (-inference)"


@dataclass
class Diagnosis:
    """Checks the ``solution`` that a learner called ``title`` found for ``objective``."""

    title: str
    training: TrainingSet
    objective: Objective
    solution: Solution
    wants_inference: bool  # whether to pay for the whole Hessian, whatever it costs

    def warn(self, remedy: str, limit_is_usual: bool) -> None:
        """Warn of divergence, an early stop or separation. The arguments are those of ``_checked_fit``."""
        if self._divergence is not None:
            trust.warn(
                "divergence",
                f"{self.title} diverged: its objective {self._divergence}, so the model cannot be trusted. "
                "Use a smaller step, and standardise the attributes.",
            )
            return
        share, updates = self._share_left, self.solution.iterations
        at_limit = self.solution.stop_reason == "max_iterations"
        if share > (CONVERGED if at_limit and not limit_is_usual else FAR):
            how = "reached max_iterations" if at_limit else "stopped"
            trust.warn(
                "convergence",
                f"{self.title} {how} after {updates} update{'s' * (updates != 1)}, "
                f"{'far from' if share > FAR else 'short of'} the optimum: the gradient norm is "
                f"{self.gradient_norm:.3g}, and the objective can fall by about "
                f"{min(share, 0.99) * 100:.2g}% more. {remedy}",
            )
        if share <= CONVERGED and self._ridge <= WEAK_RIDGE and self._separating:
            is_binary = self.objective.problem.classes == 2
            firth = " For finite odds ratios with intervals, use Firth's correction (-firth)." * is_binary
            trust.warn(
                "separation",
                f"{self.title}: the classes are separated, wholly or in part, by "
                f"{listing(self._separating)}. Their coefficients and odds ratios are arbitrarily large, and "
                "the probabilities too sure. Add a ridge (-R 1, or ridge='auto'), merge rare labels, or "
                f"remove an attribute that gives the class away.{firth}",
            )

    def likelihood(self, is_reweighted: bool) -> Likelihood:
        """Return what inference needs, or why it would mislead. ``is_reweighted`` tells of class weights."""
        problem = self.objective.problem
        is_likelihood = isinstance(self.objective.loss, LogLoss) and not is_reweighted
        withheld = self._objections(is_likelihood) or self._objections_from_hessian()
        weights = problem.counts.class_weights
        return Likelihood(
            fitted=-self._point.loss * self.objective.unit if is_likelihood else math.nan,
            null=float(weights @ np.log(weights / weights.sum())) if is_likelihood else math.nan,
            weight=problem.weight,
            withheld=withheld,
            labels=self.training.labels[: problem.shape[0]],
            hessian=None if withheld else self._hessian(),
        )

    # Did the descent reach the optimum of its own objective?

    @cached_property
    def _point(self) -> Point:
        """The last point, on all rows."""
        point = self.solution.point
        return self.objective.evaluate(point.theta) if self.objective.batches else point

    @cached_property
    def gradient_norm(self) -> float:
        """The length of the shortest subgradient at the last point."""
        return float(np.hypot.reduce(self.objective.steepest(self._point), axis=None, initial=0))

    @cached_property
    def _divergence(self) -> str | None:
        """What the objective did, if it rose or overflowed."""
        history, is_noisy = self.solution.history, self.objective.batches is not None
        lowest = np.fmin.reduce(history[:1] if is_noisy else history, initial=math.inf)
        if self._point.value > lowest * (1.01 if is_noisy else 1.0001) + 1e-9:
            return f"rose from {lowest:.6g} to {self._point.value:.6g}"
        return "overflowed" if self.solution.stop_reason == "diverged" else None

    @cached_property
    def _gap(self) -> float:
        """An estimate of how far the objective lies above its optimum: gᵀH⁻¹g/2."""
        objective, point = self.objective, self._point
        if point.gap is not None:
            return point.gap
        slope = objective.steepest(point)
        curvature = self._approximation(self._ample_budget).compute(objective, point.theta)
        return float(np.vdot(slope, solver(curvature, objective.held(point.theta, slope))(slope))) / 2

    @property
    def _share_left(self) -> float:
        return self._gap / max(self._point.value, 1 / self.objective.unit)

    @property
    def _ample_budget(self) -> float:
        return max(_WEAK_RIDGE_BUDGET, 10 * schedule.pass_cost(self.objective.problem))

    def _approximation(self, budget: float) -> schedule.Approximation:
        """Return the best form of the Hessian on all rows for ``budget``, unless inference is wanted."""
        choices = schedule.approximations(self.objective.problem)
        unsampled = [choice for choice in choices if choice.fractions is None]
        return schedule.best_within(unsampled, math.inf if self.wants_inference else budget)

    # What does the likelihood, without the penalty, look like there?

    @cached_property
    def _ridge(self) -> float:
        """The ridge on the summed loss. It is infinite for any other kind of penalty."""
        penalty = self.objective.penalty
        if isinstance(penalty, ElasticNet) and not penalty.l1:
            return penalty.ridge * self.objective.unit
        return math.inf

    @property
    def _is_firth(self) -> bool:
        return isinstance(self.objective.penalty, FirthPenalty)

    @cached_property
    def _unpenalised(self) -> Objective:
        """Minus the log-likelihood."""
        return Objective(self.objective.problem)

    @cached_property
    def _unpenalised_point(self) -> Point:
        """`_point` on `_unpenalised`, worked out without reading the rows again."""
        objective, point = self.objective, self._point
        gradient, loss = point.gradient.copy(), point.loss * objective.unit
        gradient[:, objective.penalised] -= objective.penalty.gradient(point.theta[:, objective.penalised])
        return Point(point.theta, loss, loss, gradient * objective.unit)

    @cached_property
    def _likelihood_approximation(self) -> schedule.Approximation:
        return self._approximation(self._ample_budget if self._ridge <= WEAK_RIDGE else _PENALISED_BUDGET)

    @cached_property
    def _curvature(self) -> Preconditioner:
        return self._likelihood_approximation.compute(self._unpenalised, self._point.theta)

    @property
    def _is_never_read(self) -> bool:
        """Whether this is a fold's penalised model, whose marks nobody sees and which gets no warning."""
        return self._ridge > WEAK_RIDGE and data_checks.is_training_fold() and not self.wants_inference

    @cached_property
    def separating_direction(self) -> Floats | None:
        """The way in which the weights would grow for ever without the penalty, if one was found."""
        objective, likelihood, choice = self.objective, self._unpenalised, self._likelihood_approximation
        if not isinstance(objective.loss, LogLoss) or objective.intercept == "none" or self._is_firth:
            return None
        if objective.problem.classes < 2 or self._divergence is not None or self._is_never_read:
            return None
        is_converged = self._share_left <= CONVERGED
        if not (choice.is_exact or (is_converged and self._ridge <= WEAK_RIDGE)):
            return empty_cell_direction(self.training)  # The full search would cost far more than the fit.

        point = self._unpenalised_point
        step = separation.runaway_step(likelihood, point, self._curvature)
        if step is None or not choice.is_exact:
            return step
        if not is_converged or self._ridge > separation.FAINT_RIDGE:
            # The step may only be undoing the penalty. If so, it is gone once the penalty is.
            point = separation.faint_ridge_optimum(likelihood, point.theta)
            step = separation.runaway_step(likelihood, point, choice.compute(likelihood, point.theta))
        return None if step is None or separation.lowers_loss(likelihood, point, step) else step

    @cached_property
    def _separating(self) -> list[str]:
        direction = self.separating_direction
        return [] if direction is None else separation.separating_attributes(self.training, direction)

    # Does the fit allow inference?

    def _objections(self, is_likelihood: bool) -> list[str]:
        """Return the reasons to withhold inference that need no Hessian."""
        objective, reasons = self.objective, []
        if self._divergence is not None:
            reasons.append("the fit diverged")
        elif self._separating:
            names = listing(self._separating)
            remedy = "; Firth's correction (-firth) has one" * (objective.problem.classes == 2)
            reasons.append(f"the classes are separated by {names}, so the likelihood has no maximum{remedy}")
        elif self._gap * objective.unit > 1e-3:
            reasons.append("the fit stopped short of the optimum")
        if self._ridge == math.inf and not self._is_firth:
            reasons.append("an L1 or custom penalty biases the coefficients; fit without it")
        if not is_likelihood:
            reasons.append("with class weights or a custom loss, the objective is no likelihood")
        if objective.intercept == "none":
            reasons.append("the model has no intercept")
        if objective.problem.classes < 2:
            reasons.append("the training rows have only one class")
        if (group := self.training.cases.group) and group.count_distinct() < 2:
            reasons.append(f"all the rows have the same {group.name!r}")
        if self.training.chain.why_no_inference:
            reasons.append(self.training.chain.why_no_inference)
        elif self.training.is_filled_beyond(MAX_FILLED_SHARE):
            reasons.append(TOO_MUCH_FILLED)
        return reasons

    def _objections_from_hessian(self) -> list[str]:
        """Withhold inference if the Hessian costs too much, or shows that the ridge moved the fit."""
        if self._is_never_read:
            return [f"a fold's model {_ON_REQUEST}"]
        if self._is_firth:
            is_costly = self._point.theta.size > _MAX_UNASKED_PROFILES and not self.wants_inference
            return [f"a model this large {_ON_REQUEST}"] if is_costly else []
        if not self._likelihood_approximation.is_exact:
            if not self.wants_inference:
                return [f"a model this large {_ON_REQUEST}"]
            raise OptionError(
                f"{self.title}: a model may have at most {schedule.MAX_HESSIAN_CELLS**0.5:,.0f} weights for "
                f"inference, but this has {self._point.theta.size:,}"
            )
        # The likelihood's maximum is a Newton step H⁻¹g away. That step changes no coefficient by more
        # than √(gᵀH⁻¹g) of its standard errors.
        gradient = self._unpenalised_point.gradient
        shift = math.sqrt(abs(np.vdot(gradient, solver(self._curvature, np.zeros(gradient.shape))(gradient))))
        if shift <= MAX_SHIFT:
            return []
        if self._ridge > separation.FAINT_RIDGE:
            remedy = "fit with no penalty (ridge=0)"
        else:
            remedy = "centre columns such as the powers of a year, and look for extreme values"
        return [f"the penalty moved the coefficients by about {shift:.2g} standard errors; {remedy}"]

    def _hessian(self) -> Floats:
        """Return the Hessian of minus the log-likelihood, with the columns in the filters' order."""
        penalty, places = self.objective.penalty, self.training.weight_places()
        if isinstance(penalty, FirthPenalty):
            arranged = penalty.information(self._point.theta)
        else:
            assert isinstance(self._curvature, BlockDiagonal)
            arranged = self._curvature.blocks[0]
        hessian: Floats = arranged[np.ix_(places, places)]
        return hessian
