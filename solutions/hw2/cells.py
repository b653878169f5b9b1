"""The lesson's code cells. What comes before the first `# %%` is not handed out.

A student's variables share the notebook with these cells. So after `setup`, a cell sets and reads
only names that no student would choose, most of them with a leading underscore.
"""

from solutions.hw2.exercises.adam_descent import adamDescent
from solutions.hw2.exercises.choose_learning_rate import chooseLearningRate
from solutions.hw2.exercises.classify_loss_curve import classifyLossCurve
from solutions.hw2.exercises.fit_and_evaluate import fitAndEvaluate
from solutions.hw2.exercises.min_max_normalize import minMaxNormalize
from solutions.hw2.exercises.mini_batch_gradient_descent import miniBatchGradientDescent
from solutions.hw2.exercises.normal_eqn import normalEqn
from solutions.hw2.exercises.r_squared import rSquared
from solutions.hw2.exercises.rmse import rmse

# isort: split
# %% setup
from copy import deepcopy

import numpy as np

from autograder.lesson import flat, say, when_ready
from solutions.hw2 import pictures

sales = np.loadtxt("ames.csv", delimiter=",", skiprows=1)
held_out = np.arange(len(sales)) % 5 == 4
train = pictures.Houses(sales[~held_out])
test = pictures.Houses(sales[held_out])
sample = pictures.Houses(sales[~held_out][::10])

_sales, _held_out, _train, _test, _sample = deepcopy((sales, held_out, train, test, sample))
_flat, _say = flat, say
hw2_pictures = pictures

# %% split
_least, _median, _most = np.percentile(_train.features, [0, 50, 100], axis=0)
_summary = {
    _say("lesson.hw2-least"): _least,
    _say("lesson.hw2-median"): _median,
    _say("lesson.hw2-most"): _most,
}
hw2_pictures.print_table(hw2_pictures.FEATURES, _summary, decimals=0)

# %% scalings
with when_ready():
    hw2_pictures.scalings(minMaxNormalize(_train.features)[0])

# %% exact-fit
with when_ready():
    _exact = normalEqn(hw2_pictures.with_ones(_train.features), _train.prices)
    hw2_pictures.print_thetas({"normalEqn": _exact})

# %% scores
with when_ready():
    _exact = normalEqn(hw2_pictures.with_ones(_train.features), _train.prices)
    _guesses = {
        "on-train": (_train.prices, hw2_pictures.appraise(_train.features, _exact)),
        "on-test": (_test.prices, hw2_pictures.appraise(_test.features, _exact)),
        "guess-mean": (_test.prices, np.full(_test.size, _test.prices.mean())),
        "guess-300": (_test.prices, np.full(_test.size, 300.0)),
    }
    hw2_pictures.print_scores(rmse, rSquared, _guesses)

# %% errors
with when_ready():
    _exact = normalEqn(hw2_pictures.with_ones(_train.features), _train.prices)
    hw2_pictures.errors(_test.prices, hw2_pictures.appraise(_test.features, _exact))

# %% three-descents
with when_ready():
    _scaled_area = hw2_pictures.with_ones(minMaxNormalize(_sample.features)[0])[:, 1]
    hw2_pictures.three_descents(
        miniBatchGradientDescent, rmse, 2 * _scaled_area - 1, _sample.prices, alpha=0.3, epochs=8
    )

# %% against-exact
with when_ready():
    _X_sample = hw2_pictures.with_ones(minMaxNormalize(_sample.features)[0])
    _thetas = {
        _say("lesson.hw2-after", steps=steps): miniBatchGradientDescent(
            _X_sample, _sample.prices, np.zeros(6), 1.0, _sample.size, steps
        )[0]
        for steps in (10, 100, 1000)
    }
    hw2_pictures.print_thetas(
        _thetas | {"normalEqn": normalEqn(_X_sample, _sample.prices)}, decimals=1
    )

# %% zigzag
with when_ready():
    _X_sample = hw2_pictures.with_ones(minMaxNormalize(_sample.features)[0])
    hw2_pictures.zigzag(miniBatchGradientDescent, _X_sample, _sample.prices, alpha=1.0, steps=25)

# %% curve-shapes
with when_ready():
    _X_sample = hw2_pictures.with_ones(minMaxNormalize(_sample.features)[0])
    _curves = {
        run: miniBatchGradientDescent(
            _X_sample, _sample.prices, np.zeros(6), rate, _sample.size, steps
        )[1]
        for run, rate, steps in [("small", 0.003, 100), ("good", 1.0, 300), ("large", 1.1, 30)]
    }
    _curves["shuffled"] = hw2_pictures.reshuffled_costs(
        miniBatchGradientDescent, _X_sample, _sample.prices, alpha=0.1, epochs=50
    )
    hw2_pictures.curve_shapes(classifyLossCurve, _curves)

# %% ladder
with when_ready():
    _X_sample = hw2_pictures.with_ones(minMaxNormalize(_sample.features)[0])
    _rungs = {
        rate: miniBatchGradientDescent(
            _X_sample, _sample.prices, np.zeros(6), rate, _sample.size, 200
        )[1]
        for rate in (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
    }
    hw2_pictures.ladder(classifyLossCurve, chooseLearningRate, _rungs)

# %% blow-up
with when_ready():
    _X_raw = hw2_pictures.with_ones(_sample.features)
    _theta, _blow_up = miniBatchGradientDescent(
        _X_raw, _sample.prices, np.zeros(6), 0.01, _sample.size, 6
    )
    print("J:", *(f"{cost:.0e}" for cost in _flat(_blow_up)), sep="  ")

# %% adam-race
with when_ready():
    _X_raw = hw2_pictures.with_ones(_sample.features)
    _X_sample = hw2_pictures.with_ones(minMaxNormalize(_sample.features)[0])
    _race = {
        "adam": adamDescent(_X_raw, _sample.prices, np.zeros(6), 0.01, 300),
        "raw": miniBatchGradientDescent(
            _X_raw, _sample.prices, np.zeros(6), 1e-8, _sample.size, 300
        ),
        "scaled": miniBatchGradientDescent(
            _X_sample, _sample.prices, np.zeros(6), 1.0, _sample.size, 300
        ),
    }
    hw2_pictures.adam_race({run: history for run, (_, history) in _race.items()})

# %% leakage
with when_ready():
    _X_train_only = hw2_pictures.with_ones(minMaxNormalize(_train.features)[0])
    _X_test_only = hw2_pictures.with_ones(minMaxNormalize(_test.features)[0])
    _X_pooled = hw2_pictures.with_ones(minMaxNormalize(hw2_pictures.Houses(_sales).features)[0])
    _from_train = normalEqn(_X_train_only, _train.prices)
    _from_pooled = normalEqn(_X_pooled[~_held_out], _train.prices)
    _by_own = hw2_pictures.appraise(_X_test_only[:, 1:], _from_train)
    _by_pooled = hw2_pictures.appraise(_X_pooled[_held_out, 1:], _from_pooled)
    _leaks = {
        "own-statistics": (_test.prices, _by_own),
        "pooled-statistics": (_test.prices, _by_pooled),
    }
    hw2_pictures.print_scores(rmse, rSquared, _leaks)

# %% whole-fit
with when_ready():
    _descended, _test_error, _test_share = fitAndEvaluate(
        _train.features, _train.prices, _test.features, _test.prices, 0.3, 200
    )
    _exact = normalEqn(hw2_pictures.with_ones(_train.features), _train.prices)
    hw2_pictures.print_thetas({"fitAndEvaluate": _descended, "normalEqn": _exact})
    print()
    hw2_pictures.print_table(
        ("RMSE", "R²"), {_say("lesson.hw2-on-test"): (_test_error, _test_share)}
    )
