from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises import gradient_descent
from solutions.hw1.exercises.compute_cost import EXAMPLE, computeCost
from solutions.hw1.exercises.compute_gradient import computeGradient
from solutions.hw1.exercises.predict import X
from solutions.inputs import (
    LONG_RUN,
    MANY_ROWS,
    house_problem,
    long_run,
    numbers,
    table,
)


def miniBatchGradientDescent(
    X: Array, y: Array, theta: Array, alpha: float, batch_size: int, num_epochs: int
) -> tuple[Array, Array]:
    J_history = []
    for _ in range(num_epochs):
        for i in range(0, len(y), batch_size):
            rows = slice(i, i + batch_size)
            gradient = computeGradient(X[rows], y[rows], theta)
            theta = theta - alpha * gradient
        J_history.append(computeCost(X, y, theta))
    return theta, np.array(J_history)


def draw(rng: Generator) -> Iterator[Arguments]:
    # Batches of one row, of all rows, with a short last one, and larger than the whole set.
    for m, n, batch_size, epochs in (3, 2, 1, 4), (4, 1, 4, 3), (12, 3, 5, 2), (5, 2, 7, 1):
        alpha = float(numbers(rng, 0.03, 0.1))
        yield gradient_descent.falling(
            rng, miniBatchGradientDescent, m, n, alpha, batch_size, epochs
        )


def realistic(rng: Generator) -> Iterator[Arguments]:
    yield *house_problem(rng, MANY_ROWS, 2), 1e-8, 32, 2
    yield *long_run(rng), 0.001, 3, LONG_RUN


def for_batches(change: Change) -> Change:
    """One of batch descent's mistakes, in this solution's words."""

    def reworded(text: str) -> str:
        text = text.replace("computeGradient(X, y,", "computeGradient(X[rows], y[rows],")
        text = text.replace("len(y)", "len(y[rows])").replace("num_iters", "num_epochs")
        return text.replace("if J_history else", "if J_history or i else")  # after the first step

    return replace(change, edits={reworded(a): reworded(b) for a, b in change.edits.items()})


def dividing_by(id: str, divisor: str) -> Change:
    """The divisor is global because computeGradient, which divides, sees only one batch."""
    return Change(id, {" / m": " / divisor"}, first=f"global divisor; divisor = {divisor}")


STARTS, BATCH = "range(0, len(y), batch_size)", "slice(i, i + batch_size)"
EVENED = "np.array_split(np.arange(len(y)), -(-len(y) // batch_size))"


def batches(id: str, starts: str = STARTS, batch: str = BATCH, *, rare: bool = False) -> Change:
    """Rare forms stay out of combinations, which would double the size of the key."""
    return Change(id, {STARTS: starts, BATCH: batch}, alone=rare)


def saving_up(steps: str) -> Change:
    """The batches' gradients are collected, and one step is taken after the last of them."""
    step = f"saved = [*saved, gradient] if i else [gradient]\ntheta = theta - alpha * {steps}"
    edits = {"theta = theta - alpha * gradient": f"{step} * (i + batch_size >= len(y))"}
    return Change("one-update-per-epoch", edits, alone=True)


EXERCISE = Exercise(
    solution=miniBatchGradientDescent,
    returns=["theta", "J_history"],
    history=True,
    examples=[
        (X, table(1, 2, 3), table(0, 0), 0.1, 2, 1),
        (*EXAMPLE, 0.1, 2, 2),
        (table(*X, [1, 4]), table(1, 2, 3, 4), table(0, 0), 0.1, 3, 1),
    ],
    draw=draw,
    realistic=realistic,
    trail=[(X, table(1, 2, 3), table(2, -1), 0.05, 2, epochs) for epochs in range(1, 9)],
    styles=gradient_descent.HISTORY_STYLES,
    places=gradient_descent.DESCENT_PLACES
    | {"divides-by-batch-size": r"/ batch_size\b(?!\))", "drops-last-batch": "/ batch_size"},
    mistakes=[
        *map(for_batches, gradient_descent.DESCENT_MISTAKES),
        dividing_by("divides-by-m", "len(y)"),
        dividing_by("divides-by-batch-size", "batch_size"),
        batches("drops-last-batch", "range(0, len(y) - batch_size + 1, batch_size)"),
        batches("drops-last-batch", "range(0, len(y) - batch_size, batch_size)"),
        batches(
            "drops-last-batch", "range(0, max(len(y) - batch_size + 1, 1), batch_size)", rare=True
        ),
        batches("evened-batches", EVENED, "i", rare=True),
        batches("first-batch-only", batch="slice(batch_size)"),
        batches("first-batch-only", "[0]"),
        batches("overlapping-batches", "range(len(y))", rare=True),
        batches("overlapping-batches", "range(-(-len(y) // batch_size))", rare=True),
        batches("one-update-per-epoch", f"{STARTS}[-1:]"),
        batches("one-update-per-epoch", "[0]", "slice(None)"),
        batches("whole-set-each-batch", batch="slice(None)", rare=True),
        saving_up("np.sum(saved, axis=0)"),
        saving_up("np.mean(saved, axis=0)"),
    ],
)
