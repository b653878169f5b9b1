from collections.abc import Iterator

from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.inputs import (
    MANY_ROWS,
    ROWS,
    design,
    house_problem,
    parameters,
    table,
)


def predict(X: Array, theta: Array) -> Array:
    predictions = X @ theta
    return predictions


def draw(rng: Generator) -> Iterator[Arguments]:
    for m in ROWS:
        yield design(rng, m), parameters(rng)


def realistic(rng: Generator) -> Iterator[Arguments]:
    X, _, theta = house_problem(rng, MANY_ROWS)
    yield X, theta


X = table([1, 1], [1, 2], [1, 3])

HYPOTHESIS_MISTAKES = [
    Change("missing-intercept", {"X @ theta": "X[:, 1:] @ theta[1:]"}),
    Change("swapped-parameters", {"X @ theta": "X @ theta[::-1]"}),
    Change("ones-for-x", first="X = np.ones(X.shape)", alone=True),
]

EXERCISE = Exercise(
    solution=predict,
    returns=["predictions"],
    examples=[(X, table(1, 2))],
    draw=draw,
    realistic=realistic,
    mistakes=[
        *HYPOTHESIS_MISTAKES,
        Change("elementwise-product", {"X @ theta": "X * theta"}),
        Change("elementwise-product swapped-parameters", {"X @ theta": "X * theta[::-1]"}),
    ],
)
