from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises.compute_cost import EXAMPLE, MAKES_A_COLUMN, computeCost
from solutions.hw1.exercises.compute_gradient import (
    BROADCAST_SUMS,
    GRADIENT_MISTAKES,
    ROW_MISTAKES,
    computeGradient,
)
from solutions.hw1.exercises.predict import X
from solutions.inputs import (
    LONG_RUN,
    MANY_ROWS,
    house_problem,
    long_run,
    numbers,
    problem,
    table,
)


def gradientDescent(
    X: Array, y: Array, theta: Array, alpha: float, num_iters: int
) -> tuple[Array, Array]:
    J_history = []
    for _ in range(num_iters):
        gradient = computeGradient(X, y, theta)
        theta = theta - alpha * gradient
        J_history.append(computeCost(X, y, theta))
    return theta, np.array(J_history)


def falling(
    rng: Generator, descent: Callable[..., tuple[Array, Array]], m: int, n: int, *rest: float
) -> Arguments:
    """A problem on which the cost falls clearly at each step, so that no safety stop is met."""
    while True:
        X, y, theta = problem(rng, m, n)
        costs = np.r_[computeCost(X, y, theta), descent(X, y, theta, *rest)[1]]
        if (np.diff(costs) < -0.002 * (1 + costs[:-1])).all():
            return X, y, theta, *rest


def draw(rng: Generator) -> Iterator[Arguments]:
    # A few steps only: once descent has converged, a wrong scale or count no longer shows.
    for m, steps in (3, 2), (4, 5), (9, 3):
        yield falling(rng, gradientDescent, m, 1, float(numbers(rng, 0.03, 0.2)), steps)
    # So slow that a loop of a fixed 1,500 steps is not taken for the closed form.
    yield falling(rng, gradientDescent, 5, 1, float(numbers(rng, 1, 2)) / 1000, 4)


def realistic(rng: Generator) -> Iterator[Arguments]:
    yield *house_problem(rng, MANY_ROWS), 1e-7, 2
    yield *long_run(rng), 0.001, LONG_RUN


def one_at_a_time(
    gradient: Callable[[Array], Array], theta: Array, alpha: float, order: int = 1
) -> Array:
    """The gradient that is followed when each parameter sees those already updated."""
    seen, theta = np.zeros(len(theta)), theta.copy()
    for j in range(len(theta))[::order]:
        seen[j] = gradient(theta)[j]
        theta[j] -= alpha * seen[j]
    return seen


def following(id: str, gradient: str, first: str = "") -> Change:
    """A descent that follows another gradient. `at(t)` is the right gradient at t."""
    at = "at = lambda t: computeGradient(X, y, t)"
    edit = {"gradient = computeGradient(X, y, theta)": f"{at}\ngradient = {gradient}"}
    return Change(id, edit, first=first, uses=[one_at_a_time])


def one_row_at_a_time(rate: str) -> Change:
    steps = f"for x, t in zip(X, y): theta = theta - {rate} * (x @ theta - t) * x"
    return Change("steps-per-example", {"theta = theta - alpha * gradient": steps}, alone=True)


START_MISTAKES = [
    Change("ignores-start", first="theta = np.zeros(len(theta))"),
    Change("missing-alpha", first="alpha = 1"),
]
HISTORY_STYLES = [
    Change("starting-cost-too", {"J_history = []": "J_history = [computeCost(X, y, theta)]"}),
    Change(
        "cost-before-step",
        {
            "J_history = []": "J_history = [computeCost(X, y, theta)]",
            "np.array(J_history)": "np.array(J_history[:-1])",
        },
    ),
]
DESCENT_MISTAKES = [
    *GRADIENT_MISTAKES,
    *START_MISTAKES,
    following("sequential-update", "one_at_a_time(at, theta, alpha)"),
    following("sequential-update", "one_at_a_time(at, theta, alpha, order=-1)"),
    # `theta = temp` makes the two one array, so from the second step on it is sequential.
    following("sequential-update", "one_at_a_time(at, theta, alpha) if J_history else at(theta)"),
    following("stale-residual", "at(start)", "start = theta"),
    following("accumulator-not-reset", "gradient + at(theta)", "gradient = 0"),
    following("accumulator-not-reset", "gradient / len(y) + at(theta)", "gradient = 0"),
    following(
        "accumulator-not-reset sequential-update",
        "one_at_a_time(lambda t: gradient + at(t), theta, alpha)",
        "gradient = 0",
    ),
    Change("one-step-short", {"range(num_iters)": "range(num_iters - 1)"}),
    Change("one-step-extra", {"range(num_iters)": "range(num_iters + 1)"}),
    Change("single-step", {"range(num_iters)": "range(1)"}),
    Change("step-replaces-theta", {"theta - alpha": "alpha"}, alone=True),
    Change("step-replaces-theta", {"theta - alpha": "-alpha"}, alone=True),
    Change("skips-parameter", {"* gradient": "* np.r_[0, gradient[1:]]"}, alone=True),
    Change("skips-parameter", {"* gradient": "* np.r_[gradient[:-1], 0]"}, alone=True),
    Change("theta-not-updated", {"theta - alpha * gradient": "theta"}, alone=True),
    Change("closed-form", {"return theta,": "return np.linalg.pinv(X) @ y,"}, alone=True),
]
DESCENT_PLACES = {
    "ignores-start": r"^(theta|[wbt])\w* = (np.zeros|np.array\(\[0|\[?0)|= np.zeros\(2\)",
    "closed-form": "linalg|polyfit|normalEqn",
}

EXERCISE = Exercise(
    solution=gradientDescent,
    returns=["theta", "J_history"],
    history=True,
    examples=[(X, table(1, 2, 3), table(0, 0), 0.1, 1), (*EXAMPLE, 0.1, 2)],
    documented=1,  # one step hides most bugs in a loop
    draw=draw,
    realistic=realistic,
    trail=[(X, table(1, 2, 3), table(0, 0), 0.25, steps) for steps in range(1, 9)],
    styles=HISTORY_STYLES,
    places=DESCENT_PLACES,
    mistakes=[
        *DESCENT_MISTAKES,
        # Rare forms stay out of combinations, which would double the size of the key.
        *(replace(change, alone=True) for change in ROW_MISTAKES),
        *BROADCAST_SUMS,
        Change(
            "broadcast-residual", first="theta = theta[:, None]", alone=True, sign=MAKES_A_COLUMN
        ),
        one_row_at_a_time("alpha"),
        one_row_at_a_time("alpha / len(y)"),
    ],
)
