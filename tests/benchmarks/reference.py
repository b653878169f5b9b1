"""The exercises as the syllabus states them, and random inputs for each.

Nothing here comes from solutions/ or the autograder, so that the two can disagree.
"""

from functools import partial
from itertools import pairwise

import numpy as np


def cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2


def gradient(X, y, theta):
    return (X @ theta - y) @ X / len(y)


def batches(X, y, theta, alpha, size, epochs):
    """Theta at the start and after each epoch."""
    path = [theta]
    for _ in range(epochs):
        for at in range(0, len(y), size):
            theta = theta - alpha * gradient(X[at : at + size], y[at : at + size], theta)
        path.append(theta)
    return path


def descent(X, y, theta, alpha, steps):
    return batches(X, y, theta, alpha, len(y), steps)


def adam(X, y, theta, alpha, steps):
    path, u, v = [theta], 0, 0
    for t in range(1, steps + 1):
        g = gradient(X, y, path[-1])
        u, v = u + 0.1 * (g - u), v + 0.001 * (g * g - v)
        path.append(path[-1] - alpha * u / (1 - 0.9**t) / ((v / (1 - 0.999**t)) ** 0.5 + 1e-8))
    return path


def with_history(method, kept, X, y, *rest):
    path = method(X, y, *rest)
    return path[-1], [cost(X, y, theta) for theta in path[kept]]


def z_score(X, ddof):
    return train_test(X, X, ddof)[0], X.mean(0), X.std(0, ddof=ddof)


def train_test(train, test, ddof):
    return tuple((X - train.mean(0)) / train.std(0, ddof=ddof) for X in (train, test))


def restore(theta, mu, sigma):
    return np.r_[theta[0] - np.sum(theta[1:] * mu / sigma), theta[1:] / sigma]


def min_max(X):
    return (X - X.min(0)) / np.ptp(X, axis=0), X.min(0), X.max(0)


def rmse(y, h):
    return np.mean((h - y) ** 2) ** 0.5


def r_squared(y, h):
    return 1 - rmse(y, h) ** 2 / y.var()


def classify(J):
    if not np.isfinite(J).all() or J[-1] > J[0]:
        return "diverging"
    if any(after / before > 1.001 for before, after in pairwise(J)):
        return "oscillating"
    return "converged" if 1 - J[-1] / J[-2] < 1e-4 else "slow"


def choose(histories):
    steady = [(J[-1], a) for a, J in histories.items() if classify(J) in ("converged", "slow")]
    return min(steady)[1] if steady else None


def fit(train, y, test, y_test, alpha, steps, ddof):
    Z, mu, sigma = z_score(train, ddof)
    theta = restore(descent(ones(Z), y, np.zeros(len(mu) + 1), alpha, steps)[-1], mu, sigma)
    return theta, rmse(y_test, ones(test) @ theta), r_squared(y_test, ones(test) @ theta)


def any_history(method):
    """After each step, before each step, or the starting cost and then every step."""
    return [partial(with_history, method, kept) for kept in np.s_[1:, :-1, :]]


def either_std(function):
    return [partial(function, ddof=ddof) for ddof in (0, 1)]


# An answer has to agree with one of these on every input.
ACCEPTED = {
    "predict": [np.matmul],
    "computeCost": [cost],
    "computeGradient": [gradient],
    "gradientDescent": any_history(descent),
    "featureNormalize": either_std(z_score),
    "restoreParameters": [restore],
    "normalizeTrainTest": either_std(train_test),
    "minMaxNormalize": [min_max],
    "normalEqn": [lambda X, y: np.linalg.lstsq(X, y, rcond=None)[0]],
    "rmse": [rmse],
    "rSquared": [r_squared],
    "miniBatchGradientDescent": any_history(batches),
    "classifyLossCurve": [classify],
    "chooseLearningRate": [choose],
    "adamDescent": any_history(adam),
    "fitAndEvaluate": either_std(fit),
}


def ones(X):
    return np.c_[np.ones(len(X)), X]


def raw(rng, m, n):
    """Columns of different sizes and signs, none of them close to constant."""
    while True:
        X = (rng.normal(size=(m, n)) + rng.normal(0, 2, n)) * 10 ** rng.uniform(-0.3, 2, n)
        if m == 1 or X.std(0).min() > 0.1:
            return X


def target(rng, m):
    return raw(rng, m, 1)[:, 0]


def model(rng, m, n):
    X = ones(rng.normal(rng.normal(), rng.uniform(0.5, 3), (m, n)))
    return X, target(rng, m), rng.normal(0, 3, n + 1)


def with_rate(rng, m, n):
    """A rate at which even single rows cannot make descent blow up."""
    X, y, theta = model(rng, m, n)
    return X, y, theta, float(rng.uniform(0.1, 1.5) / (X**2).sum(1).max())


def curve(rng, edge):
    """Falls and rises of many sizes. Only an edge curve has a step within 10% of a threshold."""
    length = rng.choice([2, 3, 4, 6, 12])
    sizes = [0, 3e-5, 8e-5, 1.2e-4, 1.8e-4, 5e-4, 8e-4, 1.2e-3, 1.8e-3, 5e-3, 0.05, 0.5]
    sizes += [0.99995e-4, 1.00005e-4, 0.9995e-3, 1.0005e-3, 0.95e-4, 1.05e-3] * 2 * edge
    steps = rng.choice(sizes, length - 1) * rng.choice([-1, 1], length - 1, p=[0.75, 0.25])
    J = 10 ** rng.uniform(-3, 6) * np.cumprod([1, *(1 + steps)])
    # A rise and a fall of one size leave the two ends closer than anyone would compare them.
    if not edge and 0 < abs(J[-1] / J[0] - 1) < 1e-5:
        return curve(rng, edge)
    if rng.random() < 0.15:
        J[rng.integers(length)] = rng.choice([np.nan, np.inf])
    return J


def ladder(rng, edge):
    alphas = rng.choice([0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0], rng.integers(1, 6), replace=False)
    histories = {float(alpha): curve(rng, edge) for alpha in alphas}
    if rng.random() < 0.4:  # a tie
        histories[float(alphas[0])] = histories[float(alphas[-1])].copy()
    return histories


def draw(exercise, rng, edge=False):
    """One call's arguments. An edge input has one row, no steps, or a step by a threshold."""
    m, m_test = (int(size) for size in rng.choice([2, 3, 4, 5, 6, 8, 11, 17, 30], 2))
    n, steps = int(rng.integers(1, 6)), int(rng.choice([1, 2, 3, 4, 7, 12, 25]))
    rows = m
    if edge:
        rows, steps = (1, steps) if rng.random() < 0.5 else (m, 0)
        m_test = 1
    match exercise:
        case "predict":
            return model(rng, rng.choice([1, rows]), 1)[::2]
        case "computeCost" | "computeGradient":
            return model(rng, rows, 1)
        case "gradientDescent":
            return *with_rate(rng, rows, 1), steps
        case "featureNormalize" | "minMaxNormalize":
            return (raw(rng, m, n),)
        case "restoreParameters":
            return target(rng, 2), target(rng, 1), 10 ** rng.uniform(-1, 3, 1)
        case "normalizeTrainTest":
            return raw(rng, m, n), raw(rng, m_test, n)
        case "normalEqn":
            return model(rng, m + n + 1, n)[:2]
        case "rmse":
            return target(rng, rows), target(rng, rows)
        case "rSquared":
            y = target(rng, m)
            return y, y + rng.normal(0, y.std() * rng.uniform(0.1, 2), m)
        case "miniBatchGradientDescent":
            return *with_rate(rng, rows, n), int(rng.integers(1, rows + 2)), min(steps, 4)
        case "classifyLossCurve":
            return (curve(rng, edge),)
        case "chooseLearningRate":
            return (ladder(rng, edge),)
        case "adamDescent":
            return *model(rng, rows, n), float(rng.uniform(0.01, 0.5)), steps
        case "fitAndEvaluate":
            k = max(m_test, 2)
            sets = raw(rng, m, n), target(rng, m), raw(rng, k, n), target(rng, k)
            return *sets, float(rng.uniform(0.02, 0.3)), steps
    raise KeyError(exercise)
