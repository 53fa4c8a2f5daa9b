"""Whether a finished fit can be trusted, and what inference it allows."""

import dataclasses
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.classifiers.functions.logistic.design import Design
from wekalike.classifiers.functions.logistic.inference import Likelihood
from wekalike.optim.curvature import costs
from wekalike.optim.curvature.preconditioners import Factored, Preconditioner
from wekalike.optim.descent import Solution
from wekalike.optim.losses import LogLoss
from wekalike.optim.objective import Objective, Point
from wekalike.optim.penalties import ElasticNet
from wekalike.optim.rows import Block, Sums
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import listing

CONVERGED, FAR = 1e-6, 1e-2  # shares of the objective that remain to be gained
# A ridge up to the first leaves inference unchanged; one up to the second does not cure separation.
NO_RIDGE, WEAK_RIDGE = 1e-6, 1e-4


@dataclass
class Diagnosis:
    """Checks one fit, and warns of what it finds."""

    title: str
    design: Design
    objective: Objective
    solution: Solution
    exact: bool  # whether to pay for the whole Hessian, whatever it costs

    def __post_init__(self) -> None:
        point = self.solution.point
        self.point: Point = self.objective.evaluate(point.theta) if self.objective.batches else point
        self._slope = self.objective.steepest(self.point)
        self.gradient_norm = float(np.hypot.reduce(self._slope, axis=None, initial=0))

    @cached_property
    def _plan(self) -> costs.Plan:
        problem = self.objective.problem
        budget = math.inf if self.exact else max(200_000, 10 * costs.pass_cost(problem))
        return costs.best_within([plan for plan in costs.plans(problem) if plan.fractions is None], budget)

    @cached_property
    def _curvature(self) -> Preconditioner:
        return self._plan.measure(self.objective, self.point.theta)

    def _ridge_below(self, limit: float) -> bool:
        penalty = self.objective.penalty
        return (
            isinstance(penalty, ElasticNet)
            and not penalty.l1
            and penalty.ridge * self.objective.unit <= limit
        )

    def check(self, limit_is_usual: bool, remedy: str) -> str | None:
        """Warn of divergence, an early stop or separation. Return what is wrong, in brief, or None."""
        history, updates = self.solution.history, self.solution.iterations
        lowest = np.fmin.reduce(history[:1] if self.objective.batches else history, initial=math.inf)
        has_risen = self.point.value > lowest * (1.01 if self.objective.batches else 1.0001) + 1e-9
        if self.solution.stop_reason == "diverged" or has_risen:
            outcome = f"rose from {lowest:.6g} to {self.point.value:.6g}" if has_risen else "overflowed"
            trust.warn(
                "divergence",
                f"{self.title} diverged: its objective {outcome}, so the model cannot be trusted. "
                "Use a smaller step, and standardise the attributes.",
            )
            return "the fit diverged"
        gap = self._gap()
        share = gap / max(self.point.value, 1 / self.objective.unit)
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
        if share <= CONVERGED and self._ridge_below(WEAK_RIDGE) and (names := self._separating()):
            trust.warn(
                "separation",
                f"{self.title}: the classes are separated, wholly or in part, by {listing(names)}. Their "
                "coefficients and odds ratios are arbitrarily large, and the probabilities too sure. "
                "Add a ridge (-R 1, or ridge='auto'), merge rare labels, or remove an attribute that gives "
                "the class away.",
            )
            return f"the classes are separated by {listing(names)}, so the likelihood has no maximum"
        return "the fit stopped short of the optimum" if gap * self.objective.unit > 1e-3 else None

    def _gap(self) -> float:
        """Estimate how far the objective is above its optimum."""
        if (gap := self.point.gap) is not None:
            return gap
        divide = self._curvature.divider(self.objective.held(self.point.theta, self._slope))
        return float(np.vdot(self._slope, divide(self._slope))) / 2

    def _separating(self) -> list[str]:
        """Return the attributes that separate the classes, if any do.

        At a true maximum of the likelihood, a Newton step on it goes nowhere. Where rows are separated,
        their loss is an exponential tail, along which each step moves their scores by about 1. A faint
        outward push also moves rows that are too far along the tail to have any gradient left.
        """
        objective, design, theta = self.objective, self.design, self.point.theta
        if not theta.size:
            return []
        slope = self.point.gradient.copy()
        slope[:, objective.penalised] -= objective.penalty.gradient(theta[:, objective.penalised])
        faint = np.broadcast_to(1e-8 * objective.problem.units**2 / objective.unit, theta.shape)
        held = objective.held(theta, slope)
        divide = self._curvature.divider(faint if held is None else faint + held)
        step = objective.shorten(divide(slope - faint * theta))
        folded = objective.problem.scaling.fold(step)

        def count_moved(block: Block) -> Sums:
            return ((abs(block.scores(folded)).max(axis=0) > 0.3) @ block.row_weights(),)

        if (
            self.point.loss * self.objective.unit
            < 1e-3 * objective.problem.weight / objective.problem.row_count
        ):
            step = theta  # Every row is classified with certainty.
        elif not objective.problem.rows.total(count_moved)[0]:
            return []
        columns = design.columns
        is_label = design.header.label_counts[columns.source] > 0
        reach = abs(design.layout.restored(step)[:, :-1]).max(axis=0)
        reach *= np.where(is_label, 1 / columns.scale, 2 * design.deviations)
        by_attribute = np.zeros(len(design.header))
        np.maximum.at(by_attribute, columns.source, reach)
        ranked = np.argsort(-by_attribute, kind="stable")
        return [design.header.names[at] for at in ranked if by_attribute[at] > 0.25 * by_attribute.max()]

    def likelihood(self, fault: str | None, is_reweighted: bool) -> Likelihood:
        """Return what inference needs, or the reasons why it would mislead."""
        objective, problem = self.objective, self.objective.problem
        is_plain = isinstance(objective.loss, LogLoss) and not is_reweighted
        reasons = {
            "a penalty biases the coefficients; fit with no penalty (ridge=0)": not self._ridge_below(
                NO_RIDGE
            ),
            "with class weights or a custom loss, the objective is no likelihood": not is_plain,
            "the model has no intercept": objective.intercept == "none",
            "the training rows have only one class": problem.classes < 2,
            str(fault): fault is not None,
        }
        withheld = [reason for reason, applies in reasons.items() if applies]
        if not withheld and not self._plan.is_exact:
            too_wide = f"a model may have at most {costs.MAX_CURVATURE_CELLS**0.5:,.0f} weights for inference"
            if self.exact:
                raise OptionError(f"{self.title}: {too_wide}, but this has {self.point.theta.size:,}")
            withheld = ["a model this large gets them only on request: set report_inference (-inference)"]
        weights = problem.census[1]
        result = Likelihood(
            -self.point.loss * self.objective.unit if is_plain else math.nan,
            float(weights @ np.log(weights / weights.sum())) if is_plain else math.nan,
            problem.weight,
            withheld,
            self.design.labels[: problem.shape[0]],
        )
        return result if withheld else dataclasses.replace(result, hessian=self._hessian())

    def _hessian(self) -> Floats:
        """Return the Hessian of minus the log-likelihood, with the columns in the filters' order."""
        curvature, shape = self._curvature, self.point.theta.shape
        assert isinstance(curvature, Factored)
        at = self.design.layout.restored(np.arange(shape[0] * shape[1]).reshape(shape)).ravel()
        hessian: Floats = curvature.matrices[0][np.ix_(at, at)] * self.objective.unit
        return hessian
