"""Gradients and curvature against finite differences."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from wekalike.optim import ElasticNet, Objective
from wekalike.optim.curvature.hessian import approximate, hessian_blocks
from wekalike.optim.curvature.lbfgs import two_loop
from wekalike.optim.curvature.preconditioners import solver
from wekalike.optim.evidence import hessian_times
from wekalike.optim.matrix import Matrix, Scaling
from wekalike.optim.problem import Problem
from wekalike.optim.rows import Block, LocalRows, MiniBatches


def hessian(objective, theta):
    return hessian_blocks(objective, theta, full=True)[0]


@st.composite
def objectives(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    classes, blocks = draw(st.integers(2, 7)), []
    for first in range(0, 20 * draw(st.integers(1, 3)), 20):
        matrix = Matrix(rng.standard_normal((20, 2)), sparse.csr_array(rng.integers(0, 2, (20, 3)) * 1.0))
        blocks.append(Block(matrix, rng.integers(0, classes, 20), rng.random(20), first + np.arange(20)))
    scaling = Scaling(rng.standard_normal(5), rng.uniform(0.5, 2, 5))
    problem = Problem(LocalRows(blocks), scaling, classes, draw(st.booleans()), np.zeros(5), np.ones(6))
    return Objective(problem, ElasticNet(0.3), average=draw(st.booleans())), *rng.standard_normal(
        (2, *problem.shape)
    )


@given(objectives())
def test_gradient_and_hessian(case):
    objective, theta, direction = case
    ahead, behind = (objective.evaluate(theta + step * direction) for step in (1e-5, -1e-5))
    slope = np.vdot(objective.evaluate(theta).gradient, direction)
    np.testing.assert_allclose((ahead.value - behind.value) / 2e-5, slope, atol=1e-6)
    bend = (ahead.gradient - behind.gradient) / 2e-5 - objective.penalty_curvature(theta) * direction
    np.testing.assert_allclose(hessian_times(objective, theta, direction), bend, atol=1e-6)
    np.testing.assert_allclose(hessian(objective, theta) @ direction.ravel(), bend.ravel(), atol=1e-6)


class OpposedScores:
    """Half the squared scores, less a term that couples the first with the others by opposite signs."""

    def curvature(self, scores, labels, pinned):
        coupling = np.full(scores.shape, 0.2)
        coupling[0] *= -1
        return np.ones(scores.shape), coupling


@given(objectives())
def test_the_hessian_takes_couplings_of_either_sign(case):
    objective, theta, direction = case
    objective.loss = OpposedScores()
    expected = hessian_times(objective, theta, direction).ravel()
    np.testing.assert_allclose(hessian(objective, theta) @ direction.ravel(), expected, atol=1e-9)


@given(objectives())
def test_the_full_preconditioner_gives_newtons_step_for_the_weights_that_are_not_held(case):
    objective, theta, gradient = case
    damping = np.where(gradient > 1, np.inf, 1.0)
    step, free = solver(approximate(objective, theta, "full"), damping)(gradient), np.isfinite(damping)
    product = hessian_times(objective, theta, step) + (objective.penalty_curvature(theta) + 1) * step
    np.testing.assert_allclose(product[free], gradient[free], atol=1e-8)
    assert not step[~free].any()


@given(objectives(), st.sampled_from(["diagonal", "class-blocks", "full"]))
def test_every_preconditioner_points_downhill(case, form):
    objective, theta, gradient = case
    solve = solver(approximate(objective, theta, form), objective.zeros())
    assert np.vdot(gradient, solve(gradient)) > 0


def test_the_two_loop_recursion_equals_the_bfgs_update():
    rng = np.random.default_rng(0)
    steps, gradient = rng.standard_normal((3, 5)), rng.standard_normal(5)
    changes, inverse = steps * np.arange(1, 6), np.eye(5)
    secants = [(step, change, step @ change) for step, change in zip(steps, changes, strict=True)]
    for step, change, curvature in secants:
        left = np.eye(5) - np.outer(step, change) / curvature
        inverse = left @ inverse @ left.T + np.outer(step, step) / curvature
    np.testing.assert_allclose(two_loop(gradient, secants, np.copy, rescale=False), inverse @ gradient)


def test_common_factors_undo_correlation_between_many_columns():
    rng = np.random.default_rng(0)
    cells = (
        rng.standard_normal((4000, 3)) @ rng.standard_normal((3, 300)) + rng.standard_normal((4000, 300)) + 5
    )
    block = Block(Matrix(cells), rng.integers(0, 2, 4000), None, np.arange(4000))
    scaling, units = Scaling(np.zeros(300), np.ones(300)), np.append(cells.std(axis=0), 1)
    objective = Objective(Problem(LocalRows([block]), scaling, 2, True, cells.mean(axis=0), units))
    exact, conditions = hessian(objective, objective.zeros()), []
    for form in ("diagonal", "low-rank"):
        solve = solver(approximate(objective, objective.zeros(), form), objective.zeros())
        values = np.linalg.eigvals(np.vstack([solve(row[None]) for row in exact])).real
        conditions.append(values.max() / values.min())
    assert conditions[1] < 20 and conditions[0] > 500


def test_mini_batches_are_independent_draws_of_the_right_size():
    rows, batches = np.arange(200_000), MiniBatches(0.1, seed=5)
    first, second = batches(rows, 1), batches(rows, 2)
    assert abs(first.mean() - 0.1) < 0.003 and abs((first & second).mean() - 0.01) < 0.001
    np.testing.assert_array_equal(batches(rows[1000:], 1), first[1000:])
