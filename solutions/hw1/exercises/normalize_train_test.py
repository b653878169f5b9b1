from collections.abc import Iterator

from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises.feature_normalize import (
    BY_ROW,
    FORMULA_MISTAKES,
    ROUGH_TOLERANCE,
    SAMPLE_STD,
    SCALING_PLACES,
    TOLERANCE,
    X,
    standardize,
    statistics,
)
from solutions.inputs import (
    MANY_ROWS,
    extremes,
    features,
    table,
)


def normalizeTrainTest(X_train: Array, X_test: Array) -> tuple[Array, Array]:
    mu, sigma = statistics(X_train)
    train_norm = standardize(X_train, mu, sigma)
    test_norm = standardize(X_test, mu, sigma)
    return train_norm, test_norm


def draw(rng: Generator) -> Iterator[Arguments]:
    # The test set is drawn apart from the training set, so their statistics differ.
    for m, m_test, n in (3, 2, 1), (6, 3, 1), (5, 3, 2), (4, 2, 3), (5, 2, 3):
        yield features(rng, m, n), features(rng, m_test, n)


def realistic(rng: Generator) -> Iterator[Arguments]:
    yield extremes(rng, MANY_ROWS), extremes(rng, 20)


TEST_SET = "standardize(X_test, mu, sigma)"
OWN = "standardize(X_test, *statistics(X_test))"
POOLED = "statistics(np.vstack([X_train, X_test]))"

LEAKS = [
    Change("test-own-stats", {TEST_SET: OWN}),
    Change("test-own-stats", {TEST_SET: "standardize(X_test, statistics(X_test)[0], sigma)"}),
    Change("test-own-stats", {TEST_SET: "standardize(X_test, mu, statistics(X_test)[1])"}),
    Change("pooled-stats", {"statistics(X_train)": POOLED}),
    Change("pooled-stats", {TEST_SET: f"standardize(X_test, *{POOLED})"}),
    Change("test-unscaled", {TEST_SET: "X_test"}),
]
LEAK_PLACES = {
    "test-own-stats": r"(Normalize|mean|std)\(\w*test|test\w*\.(mean|std)",
    "pooled-stats": r"vstack|concatenate|append|np\.r_",
}

EXERCISE = Exercise(
    solution=normalizeTrainTest,
    returns=["train_norm", "test_norm"],
    examples=[(X, table([10, 35], [22, 15]))],
    draw=draw,
    realistic=realistic,
    realistic_tolerance=ROUGH_TOLERANCE,
    tolerance=TOLERANCE,
    styles=[SAMPLE_STD],
    places=SCALING_PLACES | LEAK_PLACES,
    mistakes=[
        *LEAKS,
        Change("train-uses-test-stats", {"statistics(X_train)": "statistics(X_test)"}),
        *FORMULA_MISTAKES,
        Change("row-stats", BY_ROW | {TEST_SET: OWN}),
        # Where featureNormalize scales the training set, only the test set's formula can be wrong.
        Change("variance-for-std", {TEST_SET: "(X_test - mu) / sigma**2"}),
        Change("swapped-mu-sigma", {TEST_SET: "standardize(X_test, sigma, mu)"}, alone=True),
        Change("no-centering", {TEST_SET: "X_test / sigma"}),
        Change("no-scaling", {TEST_SET: "X_test - mu"}),
        Change("missing-brackets", {TEST_SET: "X_test - mu / sigma"}),
    ],
)
