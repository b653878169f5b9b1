"""Slips in hw1 beyond the example cases, each as an edit to right code written with loops."""

import pytest

from tests.students import script

RIGHT = {
    "computeCost": """
def computeCost(X, y, theta):
    total = 0
    for i in range(len(y)):
        total += (X[i] @ theta - y[i]) ** 2
    return total / (2 * len(y))
""",
    "computeGradient": """
def computeGradient(X, y, theta):
    e = X @ theta - y
    return np.array([np.sum(e), np.sum(e * X[:, 1])]) / len(y)
""",
    "gradientDescent": """
def gradientDescent(X, y, theta, alpha, num_iters):
    m, history = len(y), []
    for _ in range(num_iters):
        total = 0
        for i in range(m):
            total += (X[i] @ theta - y[i]) * X[i]
        theta = theta - alpha * total / m
        history.append(computeCost(X, y, theta))
    return theta, history
""",
    "featureNormalize": """
def featureNormalize(X):
    Z, mu, sigma = X.copy(), X.mean(axis=0), X.std(axis=0)
    for j in range(X.shape[1]):
        Z[:, j] = (X[:, j] - mu[j]) / sigma[j]
    return Z, mu, sigma
""",
}
ERROR = "(X[i] @ theta - y[i]) ** 2"
SLIPS = [
    ("computeCost", "first-example-only", "    return", "        return"),
    ("computeCost", "only-y-squared", ERROR, "X[i] @ theta - y[i] ** 2"),
    ("computeCost", "difference-of-squares", ERROR, "(X[i] @ theta) ** 2 - y[i] ** 2"),
    ("computeGradient", "broadcast-residual", "theta - y", "theta.reshape(2, 1) - y"),
    ("computeGradient", "broadcast-residual", "theta - y", "theta - y.reshape(-1, 1)"),
    ("gradientDescent", "skips-example", "range(m)", "range(1, m)"),
    ("gradientDescent", "last-example-only", "total +=", "total ="),
    ("gradientDescent", "steps-per-example", "total +=", "theta = theta - alpha / m *"),
    # It gives what a column minus a flat array gives, but makes no column.
    ("gradientDescent", "unrecognised", "theta - y[i])", "theta - y).sum()"),
    ("featureNormalize", "skips-first-column", "range(X", "range(1, X"),
]


def test_the_code_before_the_slips_is_right(check):
    assert check(script(**RIGHT)).passed


@pytest.mark.parametrize(("name", "id", "old", "new"), SLIPS, ids=lambda value: value[:20])
def test_a_slip_is_named(check, name, id, old, new):
    code = RIGHT[name].replace(old, new)
    verdict = check(script(**{name: code}), only=[name]).exercises[name]
    assert [finding.id for finding in verdict.mistakes] == [id]
