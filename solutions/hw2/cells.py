"""The lesson's code cells. What comes before the first `# %%` is not handed out."""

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
import numpy as np

from autograder.lesson import flat, say, when_ready
from solutions.hw2 import pictures

sales = np.loadtxt("ames.csv", delimiter=",", skiprows=1)

# %% split
held_out = np.arange(len(sales)) % 5 == 4
train = pictures.Houses(sales[~held_out])
test = pictures.Houses(sales[held_out])
sample = pictures.Houses(sales[~held_out][::10])

least, median, most = np.percentile(train.features, [0, 50, 100], axis=0)
summary = {
    say("lesson.hw2-least"): least,
    say("lesson.hw2-median"): median,
    say("lesson.hw2-most"): most,
}
pictures.print_table(pictures.FEATURES, summary, decimals=0)

# %% scalings
with when_ready():
    pictures.scalings(minMaxNormalize(train.features)[0])

# %% exact-fit
with when_ready():
    exact = normalEqn(pictures.with_ones(train.features), train.prices)
    pictures.print_thetas({"normalEqn": exact})

# %% scores
with when_ready():
    exact = normalEqn(pictures.with_ones(train.features), train.prices)
    guesses = {
        "on-train": (train.prices, pictures.appraise(train.features, exact)),
        "on-test": (test.prices, pictures.appraise(test.features, exact)),
        "guess-mean": (test.prices, np.full(len(test), test.prices.mean())),
        "guess-300": (test.prices, np.full(len(test), 300.0)),
    }
    pictures.print_scores(rmse, rSquared, guesses)

# %% errors
with when_ready():
    exact = normalEqn(pictures.with_ones(train.features), train.prices)
    pictures.errors(test.prices, pictures.appraise(test.features, exact))

# %% three-descents
with when_ready():
    scaled_area = pictures.with_ones(minMaxNormalize(sample.features)[0])[:, 1]
    pictures.three_descents(
        miniBatchGradientDescent, rmse, 2 * scaled_area - 1, sample.prices, alpha=0.3, epochs=8
    )

# %% against-exact
with when_ready():
    X_sample = pictures.with_ones(minMaxNormalize(sample.features)[0])
    thetas = {
        say("lesson.hw2-after", steps=steps): miniBatchGradientDescent(
            X_sample, sample.prices, np.zeros(6), 1.0, len(sample), steps
        )[0]
        for steps in (10, 100, 1000)
    }
    pictures.print_thetas(thetas | {"normalEqn": normalEqn(X_sample, sample.prices)}, decimals=1)

# %% zigzag
with when_ready():
    X_sample = pictures.with_ones(minMaxNormalize(sample.features)[0])
    pictures.zigzag(miniBatchGradientDescent, X_sample, sample.prices, alpha=1.0, steps=25)

# %% curve-shapes
with when_ready():
    X_sample = pictures.with_ones(minMaxNormalize(sample.features)[0])
    curves = {
        run: miniBatchGradientDescent(
            X_sample, sample.prices, np.zeros(6), rate, len(sample), steps
        )[1]
        for run, rate, steps in [("small", 0.003, 100), ("good", 1.0, 300), ("large", 1.1, 30)]
    }
    curves["shuffled"] = pictures.reshuffled_costs(
        miniBatchGradientDescent, X_sample, sample.prices, alpha=0.1, epochs=50
    )
    pictures.curve_shapes(classifyLossCurve, curves)

# %% ladder
with when_ready():
    X_sample = pictures.with_ones(minMaxNormalize(sample.features)[0])
    rungs = {
        rate: miniBatchGradientDescent(
            X_sample, sample.prices, np.zeros(6), rate, len(sample), 200
        )[1]
        for rate in (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
    }
    pictures.ladder(classifyLossCurve, chooseLearningRate, rungs)

# %% blow-up
with when_ready():
    X_raw = pictures.with_ones(sample.features)
    blow_up = miniBatchGradientDescent(X_raw, sample.prices, np.zeros(6), 0.01, len(sample), 6)[1]
    print("J:", *(f"{cost:.0e}" for cost in flat(blow_up)), sep="  ")

# %% adam-race
with when_ready():
    X_raw = pictures.with_ones(sample.features)
    X_sample = pictures.with_ones(minMaxNormalize(sample.features)[0])
    race = {
        "adam": adamDescent(X_raw, sample.prices, np.zeros(6), 0.01, 300),
        "raw": miniBatchGradientDescent(X_raw, sample.prices, np.zeros(6), 1e-8, len(sample), 300),
        "scaled": miniBatchGradientDescent(
            X_sample, sample.prices, np.zeros(6), 1.0, len(sample), 300
        ),
    }
    pictures.adam_race({run: history for run, (_, history) in race.items()})

# %% leakage
with when_ready():
    X_train_only = pictures.with_ones(minMaxNormalize(train.features)[0])
    X_test_only = pictures.with_ones(minMaxNormalize(test.features)[0])
    X_pooled = pictures.with_ones(minMaxNormalize(pictures.Houses(sales).features)[0])
    from_train = normalEqn(X_train_only, train.prices)
    from_pooled = normalEqn(X_pooled[~held_out], train.prices)
    leaks = {
        "own-statistics": (test.prices, pictures.appraise(X_test_only[:, 1:], from_train)),
        "pooled-statistics": (test.prices, pictures.appraise(X_pooled[held_out, 1:], from_pooled)),
    }
    pictures.print_scores(rmse, rSquared, leaks)

# %% whole-fit
with when_ready():
    descended, test_error, test_share = fitAndEvaluate(
        train.features, train.prices, test.features, test.prices, 0.3, 200
    )
    exact = normalEqn(pictures.with_ones(train.features), train.prices)
    pictures.print_thetas({"fitAndEvaluate": descended, "normalEqn": exact})
    print()
    pictures.print_table(("RMSE", "R²"), {say("lesson.hw2-on-test"): (test_error, test_share)})
