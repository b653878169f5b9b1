"""hw2 as students write it: each mistake gets its name, and each accepted style full marks."""

import warnings

import numpy as np
import pytest

from autograder.authoring.homework_source import load_source
from autograder.authoring.variants import variants
from autograder.values import pack, unpack, value_of
from tests.students import ROOT, script

RIGHT = {
    "minMaxNormalize": """
def minMaxNormalize(X):
    lo, hi = X.min(0), X.max(0)
    scaled = (X - lo) / (hi - lo)
    return scaled, lo, hi
""",
    "normalEqn": """
def normalEqn(X, y):
    A = X.T.dot(X)
    return np.linalg.pinv(A, 1e-12).dot(X.T).dot(y)
""",
    "rmse": """
def rmse(y_true, y_pred):
    total = 0
    for a, b in zip(y_true, y_pred):
        total += (a - b) ** 2
    return (total / len(y_true)) ** 0.5
""",
    "rSquared": """
def rSquared(y, p):
    res = ((y - p) ** 2).sum()
    tot = ((y - y.mean()) ** 2).sum()
    return 1 - res / tot
""",
    "miniBatchGradientDescent": """
def miniBatchGradientDescent(X, y, theta, alpha, batch_size, num_epochs):
    m, w, costs = len(y), theta.copy(), []
    cost = lambda: ((X.dot(w) - y) ** 2).sum() / (2 * m)
    for epoch in range(num_epochs):
        for k in range(int(np.ceil(m / batch_size))):
            lo = k * batch_size
            A, b = X[lo : lo + batch_size], y[lo : lo + batch_size]
            e = A.dot(w) - b
            w -= alpha * e.dot(A) / len(b)
        costs.append(cost())
    return w, costs
""",
    "classifyLossCurve": """
def classifyLossCurve(J):
    pairs = list(zip(J, J[1:]))
    if any(np.isnan(c) or np.isinf(c) for c in J): return "diverging"
    if J[-1] > J[0]: return "diverging"
    if any(b > a * 1.001 for a, b in pairs): return "oscillating"
    if (J[-2] - J[-1]) / J[-2] < 1e-4: return "converged"
    return "slow"
""",
    "chooseLearningRate": """
def chooseLearningRate(histories):
    rates, costs = [], []
    for alpha in sorted(histories):
        J = histories[alpha]
        if not np.isfinite(J).all(): continue
        if J[-1] > J[0]: continue
        if (J[1:] > J[:-1] * 1.001).any(): continue
        rates.append(alpha)
        costs.append(J[-1])
    return rates[np.argmin(costs)] if rates else None
""",
    "adamDescent": """
def adamDescent(X, y, theta, alpha, num_iters):
    b1, b2, m, v, costs = 0.9, 0.999, 0, 0, []
    for i in range(num_iters):
        t = i + 1
        g = (X.dot(theta) - y).dot(X) / len(y)
        m = b1 * m + (1 - b1) * g
        v = b2 * v + (1 - b2) * g * g
        mh, vh = m / (1 - b1**t), v / (1 - b2**t)
        theta = theta - alpha * mh / (vh**0.5 + 1e-8)
        costs.append(((X.dot(theta) - y) ** 2).mean() / 2)
    return theta, costs
""",
    "fitAndEvaluate": """
def fitAndEvaluate(X_train, y_train, X_test, y_test, alpha, num_iters):
    mu, sd = X_train.mean(0), X_train.std(0)
    A = np.insert((X_train - mu) / sd, 0, 1, axis=1)
    w, _ = miniBatchGradientDescent(A, y_train, np.zeros(len(A[0])), alpha, len(A), num_iters)
    raw = np.append(w[0] - sum(w[1:] * mu / sd), w[1:] / sd)
    p = raw[0] + X_test.dot(raw[1:])
    return raw, rmse(y_test, p), rSquared(y_test, p)
""",
}

STEP = "w -= alpha * e.dot(A) / len(b)"
WHOLE_BATCHES = {"int(np.ceil(m / batch_size))": "m // batch_size"}
ONE_BY_ONE = "for j in range(len(w)): w[j] -= alpha * (A.dot(w) - b).dot(A[:, j]) / len(b)"
ANY_NAN = "any(np.isnan(c) or np.isinf(c) for c in J)"
NO_FINITE_TEST = {"not np.isfinite(J).all()": "False"}
NO_RISE_TEST = {"(J[1:] > J[:-1] * 1.001).any()": "False"}
NO_TESTS = NO_FINITE_TEST | NO_RISE_TEST | {"J[-1] > J[0]": "False"}
UNCORRECTED = {"m / (1 - b1**t), v / (1 - b2**t)": "m, v"}
RAW = "raw[0] + X_test.dot(raw[1:])"
OWN_STATS = {RAW: "w[0] + ((X_test - X_test.mean(0)) / X_test.std(0)).dot(w[1:])"}
POOLED = {"mu, sd = X_train.mean(0), X_train": "Z = np.r_[X_train, X_test]; mu, sd = Z.mean(0), Z"}

# For each exercise: the mistakes expected (none for an accepted style), and what was typed instead.
TYPED = {
    "minMaxNormalize": [
        ("", {"(hi - lo)": "(hi - lo + 1e-8)"}),
        ("divides-by-max", {"(hi - lo)": "hi"}),
        ("subtracts-max", {"(X - lo)": "(X - hi)"}),
        ("subtracts-mean", {"(X - lo)": "(X - np.average(X, 0))"}),
        ("min-not-subtracted", {"(X - lo)": "X"}),
        ("missing-brackets", {"(X - lo) / (hi - lo)": "X - lo / hi - lo"}),
        ("whole-matrix-stats", {"(0)": "()"}),
        ("row-stats", {"(0)": "(1)[:, None]"}),
        ("returns-range", {"scaled, lo, hi": "scaled, lo, np.ptp(X, 0)"}),
        ("returns-unscaled", {"return scaled": "return X"}),
        ("last-column-stats", {"scaled, lo, hi": "scaled, lo[-1], hi[-1]"}),
        ("stats-after-scaling", {"scaled, lo, hi": "scaled, scaled.min(0), scaled.max(0)"}),
        ("divides-by-max whole-matrix-stats", {"(hi - lo)": "hi", "(0)": "()"}),
    ],
    "normalEqn": [
        ("", {"np.linalg.pinv(A, 1e-12).dot(X.T).dot(y)": "np.linalg.solve(A, X.T @ y)"}),
        ("", {"np.linalg.pinv(A, 1e-12)": "np.matrix(A).I"}),
        ("elementwise-inverse", {"np.linalg.pinv(A, 1e-12)": "np.power(A, -1)"}),
        ("missing-inverse", {"np.linalg.pinv(A, 1e-12)": "A"}),
        ("elementwise-product", {".dot(X.T).dot(y)": " * X.T.dot(y)"}),
        ("extra-ones-column", {"A = ": "X = np.insert(X, 0, 1, axis=1); A = "}),
        ("ones-column-dropped", {"A = ": "X = np.delete(X, 0, axis=1); A = "}),
    ],
    "rmse": [
        ("missing-root", {" ** 0.5": ""}),
        ("missing-mean", {" / len(y_true)": ""}),
        ("root-twice", {"return ": "return np.sqrt"}),
        ("mean-outside-root", {"(total / len(y_true)) ** 0.5": "total**0.5 / len(y_true)"}),
        ("absolute-error", {"(a - b) ** 2": "np.sqrt((a - b) ** 2)", " ** 0.5": ""}),
        ("halved-error", {"len(y_true)": "(2 * len(y_true))"}),
        ("wrong-m", {"len(y_true)": "(len(y_true) - 1)"}),
        ("square-of-sum", {"(a - b) ** 2": "a - b", "(total": "(total**2"}),
        ("not-summed", {"total += (a - b)": "total = (y_true - y_pred)"}),
        ("broadcast-residual", {"(a - b) ** 2": "np.mean((a - y_pred[:, None]) ** 2)"}),
        ("missing-mean missing-root", {"(total / len(y_true)) ** 0.5": "total"}),
        ("halved-error missing-root", {" ** 0.5": " / 2"}),
    ],
    "rSquared": [
        ("", {".sum()": ".mean()"}),
        ("swapped-arguments", {"(y, p)": "(p, y)"}),
        ("missing-one-minus", {"1 - ": ""}),
        ("baseline-from-predictions", {"y.mean()": "p.mean()"}),
        (
            "squared-correlation",
            {"1 - res / tot": "np.cov(y, p)[0, 1] ** 2 / np.cov(y) / np.cov(p)"},
        ),
        ("explained-over-total", {"1 - res": "sum((p - y.mean()) ** 2)"}),
        ("ratio-upside-down", {"res / tot": "tot / res"}),
        ("missing-brackets", {"1 - ": "tot - "}),
        ("norm-not-squared", {".sum()": ".sum() ** 0.5"}),
        ("baseline-is-zero", {"(y - y.mean())": "y"}),
        ("mean-against-sum", {"/ tot": "/ y.var()"}),
        ("centred-errors", {"res / tot": "(y - p).var() / y.var()"}),
        ("never-negative", {"1 - res / tot": "np.clip(1 - res / tot, 0, 1)"}),
        ("missing-one-minus swapped-arguments", {"(y, p)": "(p, y)", "1 - ": ""}),
    ],
    "miniBatchGradientDescent": [
        ("", {"    for epoch": "    costs.append(cost())\n    for epoch"}),
        (
            "",
            {
                "costs.append(cost())": "",
                "        for k": "        costs += [cost()]\n        for k",
            },
        ),
        ("drops-last-batch", WHOLE_BATCHES),
        ("divides-by-m", {"len(b)": "m"}),
        ("divides-by-batch-size", {"len(b)": "batch_size"}),
        ("first-batch-only", {"k * batch_size": "0"}),
        ("first-batch-only", {STEP: f"{STEP}; break"}),
        (
            "evened-batches",
            {"[lo : lo + batch_size]": "[np.array_split(range(m), -(-m // batch_size))[k]]"},
        ),
        ("overlapping-batches", {"k * batch_size": "k"}),
        ("one-update-per-epoch", {f"    {STEP}": STEP}),
        ("whole-set-each-batch", {"[lo : lo + batch_size]": ""}),
        ("missing-x", {"e.dot(A)": "e.sum()"}),
        ("missing-mean", {" / len(b)": ""}),
        ("sequential-update", {STEP: ONE_BY_ONE}),
        ("stale-residual", {"e = A.dot(w)": "e = A.dot(theta)"}),
        ("one-step-short", {"range(num_epochs)": "range(1, num_epochs)"}),
        ("wrong-history", {"costs.append": "    costs.append"}),
        ("mutates-input", {"theta.copy()": "theta"}),
        ("divides-by-m drops-last-batch", WHOLE_BATCHES | {"len(b)": "m"}),
        ("divides-by-m sequential-update", {STEP: ONE_BY_ONE, "len(b)": "m"}),
        (
            "doubled-gradient drops-last-batch flipped-sign",
            WHOLE_BATCHES | {"w -= alpha": "w += 2 * alpha"},
        ),
    ],
    "classifyLossCurve": [
        ("", {"/ J[-2]": "/ J[-1]", "b > a * 1.001": "(b - a) / a * 100 >= 0.1"}),
        ("misses-non-finite", {ANY_NAN: "any(c == np.nan or c == np.inf for c in J)"}),
        ("ignores-first-cost", {"J[-1] > J[0]": "J[-1] > J[-2]"}),
        ("equal-is-diverging", {"J[-1] > J[0]": "not J[-1] < J[0]"}),
        ("any-rise", {" * 1.001": ""}),
        ("wrong-threshold", {"1.001": "1.1", "1e-4": "0.01"}),
        ("absolute-threshold", {" / J[-2]": ""}),
        ("relative-to-first", {" / J[-2]": " / J[0]"}),
        ("skips-steps", {"in pairs": "in pairs[1:]"}),
        ("small-rise-is-slow", {"(J[-2] - J[-1])": "abs(J[-2] - J[-1])"}),
        ("fall-sign", {"J[-2] - J[-1]": "J[-1] - J[-2]"}),
        ("not-the-last-step", {"(J[-2] - J[-1]) / J[-2]": "min(1 - b / a for a, b in pairs)"}),
        ("wrong-order", {"J[-1] > J[0]": "J[-1] > J[0] and all(b < a * 1.001 for a, b in pairs)"}),
        ("any-rise misses-non-finite", {" * 1.001": "", ANY_NAN: "False"}),
    ],
    "chooseLearningRate": [
        ("", {"J[-1] > J[0]": "classifyLossCurve(J) == 'diverging'"}),
        ("nan-as-lowest", NO_FINITE_TEST),
        ("misses-non-finite", {"np.isfinite(J).all()": "np.isfinite(J[-1])"}),
        ("nan-as-lowest no-screening", NO_TESTS),
        ("no-screening", NO_TESTS | {"argmin": "nanargmin"}),
        ("keeps-oscillating", NO_RISE_TEST),
        ("any-rise", {" * 1.001": ""}),
        ("converged-only", {"J[-1] > J[0]": "classifyLossCurve(J) != 'converged'"}),
        ("not-final-cost", {"append(J[-1])": "append(min(J))"}),
        ("highest-cost", {"argmin": "argmax"}),
        ("chooses-by-rate", {"np.argmin(costs)": "-1"}),
        ("wrong-tie", {"sorted(histories)": "histories"}),
        ("returns-cost", {"rates[np.argmin(costs)]": "min(costs)"}),
        ("never-none", {"None": "0.0"}),
        (
            "nan-as-lowest no-screening wrong-tie",
            {"rates, costs = [], []": "return min(histories, key=lambda a: histories[a][-1])"},
        ),
    ],
    "adamDescent": [
        ("", {"(vh**0.5 + 1e-8)": "np.sqrt(vh + 1e-8)"}),
        ("", {"mh / (vh**0.5 + 1e-8)": "(1 - b2**t) ** 0.5 * mh / (v**0.5 + 1e-8)"}),
        ("", {" / len(y)": ""}),
        ("no-bias-correction", UNCORRECTED),
        ("missing-root", {"vh**0.5": "vh"}),
        ("moments-reset", {"t = i + 1": "t, m, v = i + 1, 0, 0"}),
        ("wrong-t", {"t = i + 1": "t = 1"}),
        ("t-from-zero", {"t = i + 1": "t = i"}),
        ("correction-stored", {"mh": "m", "vh": "v"}),
        ("gradient-not-squared", {"g * g": "g"}),
        ("shared-second-moment", {"g * g": "g.dot(g)"}),
        ("no-momentum", {"* mh": "* g"}),
        ("wrong-betas", {"0.999": "0.99"}),
        ("plain-descent", {"mh / (vh**0.5 + 1e-8)": "g"}),
        ("one-step-short", {"range(num_iters)": "range(1, num_iters)", "i + 1": "i"}),
        ("missing-root no-bias-correction", UNCORRECTED | {"vh**0.5": "vh"}),
        (
            "flipped-sign no-bias-correction wrong-betas",
            UNCORRECTED | {"theta - alpha": "theta + alpha", "0.9, 0.999": "0.999, 0.9"},
        ),
    ],
    "fitAndEvaluate": [
        ("", {"std(0)": "std(0, ddof=1) + 1e-6"}),
        ("test-own-stats", OWN_STATS),
        ("pooled-stats", POOLED),
        ("test-unscaled", {RAW: "w[0] + X_test.dot(w[1:])"}),
        ("theta-not-restored", {"return raw": "return w"}),
        ("theta-not-restored", {"    p = ": "    raw = w\n    p = "}),
        ("intercept-not-restored", {" - sum(w[1:] * mu / sd)": ""}),
        ("intercept-uses-scaled-slope", {"mu / sd": "mu"}),
        ("raw-theta-on-scaled", {"X_test.dot": "((X_test - mu) / sd).dot"}),
        ("scores-on-train", {"X_test.dot": "X_train.dot", "(y_test, p)": "(y_train, p)"}),
        ("swapped-arguments", {"(y_test, p)": "(p, y_test)"}),
        ("whole-matrix-stats", {"(0)": "()"}),
        ("closed-form", {"    raw = ": "    w = normalEqn(A, y_train)\n    raw = "}),
        ("test-own-stats theta-not-restored", OWN_STATS | {"return raw": "return w"}),
        (
            "pooled-stats swapped-arguments theta-not-restored",
            POOLED | {"return raw": "return w", "(y_test, p)": "(p, y_test)"},
        ),
    ],
}
CASES = [
    pytest.param(name, ids.split(), typed, id="-".join([name, *ids.split()]))
    for name, rows in TYPED.items()
    for ids, typed in [("", {}), *rows]
]


def submission(name, typed):
    code = RIGHT[name]
    for right, instead in typed.items():
        assert right in code
        code = code.replace(right, instead)
    return script("hw2", **RIGHT | {name: code})


@pytest.fixture(scope="module")
def hw2():
    return load_source(ROOT, "hw2")


@pytest.mark.parametrize(("name", "ids", "typed"), CASES)
def test_a_student_is_told_exactly_the_mistakes_they_made(check, name, ids, typed):
    verdict = check(submission(name, typed), "hw2", only=[name]).exercises[name]

    assert sorted(finding.id for finding in verdict.mistakes) == ids
    assert (verdict.score == verdict.max_score) == (not ids)


@pytest.mark.parametrize(
    ("name", "typed", "note"),
    [
        ("minMaxNormalize", {}, "constant-column.note"),
        ("fitAndEvaluate", {}, "constant-column.note"),
        ("normalEqn", {"pinv(A, 1e-12)": "inv(A)"}, "singular-matrix.note"),
    ],
)
def test_trouble_with_an_awkward_input_earns_only_a_note(check, name, typed, note):
    verdict = check(submission(name, typed), "hw2", only=[name]).exercises[name]

    assert verdict.status == "passed"
    assert note in [phrase.id for phrase in (*verdict.notes, *verdict.asides)]


@pytest.mark.parametrize("name", RIGHT)
def test_every_single_mistake_shows_on_an_example_to_check_by_hand(hw2, name):
    exercise = hw2.exercises[name]
    judged = exercise.judged

    def answers(function):
        for example in exercise.examples:
            result = function(*unpack(pack(example)))
            yield from map(value_of, [result] if len(exercise.returns) == 1 else result[:judged])

    right = list(answers(exercise.solution))
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        hidden = [
            variant.mistakes
            for variant in variants(exercise, hw2.sources[name], most=1)
            if variant.mistakes
            and all(
                a.agrees(b, exercise.tolerance)
                for a, b in zip(answers(variant.function), right, strict=True)
            )
        ]
    assert hidden == []


@pytest.mark.parametrize("name", RIGHT)
def test_every_mistake_has_a_title(hw2, name):
    wording = hw2.wording("en")
    ids = {id for change in hw2.exercises[name].mistakes for id in change.id.split()}

    assert [id for id in ids if not wording.optional(f"{id}.title", name)] == []
