from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises.compute_cost import EXAMPLE, computeCost
from solutions.hw1.exercises.compute_gradient import GRADIENT_MISTAKES, computeGradient
from solutions.hw1.exercises.gradient_descent import (
    DESCENT_PLACES,
    HISTORY_STYLES,
    START_MISTAKES,
    following,
)
from solutions.inputs import (
    LONG_RUN,
    MANY_ROWS,
    house_problem,
    long_run,
    numbers,
    problem,
)


def adamDescent(
    X: Array, y: Array, theta: Array, alpha: float, num_iters: int
) -> tuple[Array, Array]:
    beta1, beta2, epsilon = 0.9, 0.999, 1e-8
    first = second = np.zeros(len(theta))
    J_history = []
    for t in range(1, num_iters + 1):
        gradient = computeGradient(X, y, theta)
        first = beta1 * first + (1 - beta1) * gradient
        second = beta2 * second + (1 - beta2) * gradient**2
        first_hat = first / (1 - beta1**t)
        second_hat = second / (1 - beta2**t)
        theta = theta - alpha * first_hat / (np.sqrt(second_hat) + epsilon)
        J_history.append(computeCost(X, y, theta))
    return theta, np.array(J_history)


def draw(rng: Generator) -> Iterator[Arguments]:
    # Long steps: the betas show only where the gradient changes from one step to the next.
    # One gradient is positive throughout, so that leaving it unsquared gives a number and not NaN.
    for m, n, steps, size in (3, 2, 3, np.positive), (7, 3, 7, np.abs), (5, 1, 6, np.abs):
        X, y, theta = problem(rng, m, n)
        # Beside a large gradient it makes no difference where epsilon is added.
        while size(computeGradient(X, y, theta)).min() < 2:
            X, y, theta = problem(rng, m, n)
        yield X, y, theta, float(numbers(rng, 0.2, 0.5)), steps


def realistic(rng: Generator) -> Iterator[Arguments]:
    yield *house_problem(rng, MANY_ROWS, 2), 1.0, 2
    yield *long_run(rng), 10.0, LONG_RUN


# Adam cancels a gradient's scale, so only mistakes in its direction can show.
WRONG_DIRECTIONS = "missing-intercept", "missing-x", "missing-y", "flipped-sign"
FIRST_FIX, SECOND_FIX, STEPS = " / (1 - beta1**t)", " / (1 - beta2**t)", "range(1, num_iters + 1)"
RECORD = "J_history.append(computeCost(X, y, theta))"
STEP = "first_hat / (np.sqrt(second_hat) + epsilon)"

# Any division by zero gives the same NaN, so this is not said of code that plainly counts from 1.
COUNTS_FROM_ZERO = r"(?s)\A(?!.*(range\(1,|= *\w+ *\+ *1\s|\*\* *\(\w+ *\+ *1\)|\bt *= *1\s))"

EXERCISE = Exercise(
    solution=adamDescent,
    returns=["theta", "J_history"],
    history=True,
    # In the last the cost rises, so that a stop there fails under every key.
    examples=[(*EXAMPLE, 0.5, 2), (*EXAMPLE, 0.1, 1), (*EXAMPLE, 0.1, 8)],
    draw=draw,
    realistic=realistic,
    trail=[(*EXAMPLE, 0.1, steps) for steps in range(1, 9)],
    styles=HISTORY_STYLES,
    places=DESCENT_PLACES
    | {"correction-stored": r"\*\* \(?[a-z]", "no-bias-correction": "sqrt|0\\.5"},
    mistakes=[
        *(change for change in GRADIENT_MISTAKES if change.id in WRONG_DIRECTIONS),
        *START_MISTAKES,
        # With another mistake, these two can leave Adam nothing but a sign to go by.
        Change("squared-residual", {"@ errors": "@ errors**2"}, alone=True),
        replace(following("stale-residual", "at(start)", "start = theta"), alone=True),
        Change("no-bias-correction", {FIRST_FIX: "", SECOND_FIX: ""}),
        Change("no-bias-correction", {FIRST_FIX: ""}),
        Change("no-bias-correction", {SECOND_FIX: ""}),
        Change("wrong-t", {"**t": ""}),
        Change("wrong-t", {"**t": " ** (t + 1)"}),
        Change("wrong-t", {"**t": "**num_iters"}),
        Change("t-from-zero", {"**t": " ** (t - 1)"}, alone=True, sign=COUNTS_FROM_ZERO),
        Change(
            "correction-stored",
            {"first_hat =": "first = first_hat =", "second_hat =": "second = second_hat ="},
        ),
        Change("missing-root", {"np.sqrt": ""}),
        Change("moments-reset", {"beta1 * first + ": "", "beta2 * second + ": ""}),
        Change("gradient-not-squared", {"gradient**2": "gradient"}, alone=True),
        Change("shared-second-moment", {"gradient**2": "(gradient @ gradient)"}),
        Change("no-momentum", {"first_hat / (": "gradient / ("}),
        Change("wrong-betas", {"0.9, 0.999": "0.999, 0.9"}),
        Change("wrong-betas", {"0.9, 0.999": "0.9, 0.99"}),
        Change("wrong-betas", {"0.9, 0.999": "0.9, 0.9"}),
        Change("one-step-short", {STEPS: "range(1, num_iters)"}),
        Change("one-step-extra", {STEPS: "range(1, num_iters + 2)"}),
        Change("single-step", {STEPS: "[1]"}),
        Change(
            "stops-on-a-rise",
            {RECORD: f"{RECORD}\nif J_history[-1] > min(J_history): break"},
            alone=True,
        ),
        Change("plain-descent", {STEP: "gradient"}, alone=True),
        Change("theta-not-updated", {STEP: "0"}, alone=True),
    ],
)
