# %% [markdown]
# # Homework 2: tuning and evaluating a linear model
#
# Gradient descent is a few lines of code. The skill lies in what surrounds it: preparing the
# features, choosing a learning rate, seeing from a loss curve what went wrong, and measuring
# honestly how good the model is. You will practise each of these while predicting house prices
# from five features.
#
# **How to work**
#
# 1. **Fill in.** Run the cells from the top. In each exercise, put your code in place
#    of the `raise` line. The docstring states all that is graded, and loops are welcome.
# 2. **Check.** The next cell, such as `check(rmse)`, says what is wrong and shows an example. If
#    you are stuck, use `check(rmse, hint=True)`.
# 3. **Look.** Your own functions make the tables and pictures. One that is not ready says what it
#    needs.
# 4. **Hand in.** Answer the written questions, save, and run `pytest` in this folder to check
#    everything. Hand in the file that you worked in: `hw2.ipynb` or `hw2.py`.
#
# If you run `python hw2.py`, close each picture to go on.
#
# Run the next cell first; you need not read it. Add cells of your own wherever you like. The
# lesson's variables begin with `_`, so that yours cannot disturb them. Just do not name a variable
# `np`, `check`, or after one of the exercises.


# %%
# Run this cell first. It only sets things up, and you need not read it.
import os
from pathlib import Path

os.chdir(Path(__file__).parent)

try:
    from autograder.selfcheck.preflight import stop_unless_ready

    stop_unless_ready(Path("hw2.text.json"), "numpy", "matplotlib")
except (ImportError, OSError, ValueError):
    raise SystemExit(
        "Part of the handout is missing from this folder: hw2.text.json / autograder/selfcheck/preflight.py. Unpack the whole handout again into a new folder, copy your work into it, and run it there. Your work is unharmed."
    ) from None

from copy import deepcopy

import numpy as np

from autograder.lesson import flat, say, when_ready
import hw2_pictures as pictures

sales = np.loadtxt("ames.csv", delimiter=",", skiprows=1)
held_out = np.arange(len(sales)) % 5 == 4
train = pictures.Houses(sales[~held_out])
test = pictures.Houses(sales[held_out])
sample = pictures.Houses(sales[~held_out][::10])

_sales, _held_out, _train, _test, _sample = deepcopy((sales, held_out, train, test, sample))
_flat, _say = flat, say
hw2_pictures = pictures
from autograder.notebook import check


# %% [markdown]
# ## 1. Five features and a test set
#
# The data are 2,930 house sales in Ames, Iowa, from 2006 to 2010 (`DATA.md` has the source). Each
# has a living `area` and a `lot_area` in square feet, counts of `bedrooms` and full `bathrooms`,
# and a `year_built`. We measure prices in **thousands of dollars**.
#
# With m examples and n features, the hypothesis and its cost are
#
# $$h(x) = \theta_0 + \theta_1 x_1 + \dots + \theta_n x_n$$
#
# $$J(\theta) = \frac{1}{2m} \sum_{i=1}^{m} \left( h(x^{(i)}) - y^{(i)} \right)^2$$
#
# where the superscript (i) picks a house and the subscript picks a feature. Give every house an
# extra feature x₀ = 1, and θ₀ needs no special treatment. The houses then form the rows of a
# matrix X of shape (m, n+1), whose first column is all ones.
#
# A model is for pricing houses that it has not seen. So before anything else we put every fifth
# sale aside as a **test set** (586 houses), and learn only from the **training set** (2,344).
# The experiments with descent use a `sample`, every tenth training house (235), so that they
# take seconds even if you write Python loops.


# %%
_least, _median, _most = np.percentile(_train.features, [0, 50, 100], axis=0)
_summary = {
    _say("lesson.hw2-least"): _least,
    _say("lesson.hw2-median"): _median,
    _say("lesson.hw2-most"): _most,
}
hw2_pictures.print_table(hw2_pictures.FEATURES, _summary, decimals=0)


# %% [markdown]
# ## 2. Min-max scaling
#
# Look at the sizes in that table. A change in θ that is tiny for `bathrooms` is enormous for
# `lot_area`, yet descent has one learning rate for both. The cost is a long, narrow valley: a
# rate that is safe across it makes almost no progress along it. The cure is to bring the
# features to similar sizes. There are two usual ways, each applied to every column separately.
#
# **Min-max scaling** sends a column's smallest value to 0 and its largest to 1:
#
# $$x' = \frac{x - x_{\min}}{x_{\max} - x_{\min}}$$
#
# So 2, 4, 10 become 0, 0.25, 1. **Z-scoring**, or standardisation, measures how many standard
# deviations σ a value lies from the column's mean μ:
#
# $$x' = \frac{x - \mu}{\sigma}$$
#
# Either way, scale first and add the column of ones afterwards, because a constant column has no
# spread to divide by. Keep the statistics too: every future house must be scaled with them.


# %% [markdown]
# ### Exercise 1: `minMaxNormalize` (10 points)


# %%
def minMaxNormalize(X):
    """Rescale each column so that its smallest value becomes 0 and its largest 1.

    X has shape (m, n) for any n, with no column of ones.
    Return (X_scaled, x_min, x_max), with shapes (m, n), (n,) and (n,). x_min and x_max are the
    smallest and largest value in each column of the X that you were given. Leave it unchanged.

    Example:
        X = np.array([[2.0, 30.0], [6.0, 10.0], [3.0, 50.0]])
        minMaxNormalize(X)
        # returns X_scaled = [[0, 0.5], [1, 0], [0.25, 1]]
        # returns x_min = [2, 10]
        # returns x_max = [6, 50]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(minMaxNormalize)


# %% [markdown]
# The two methods part company when there is an outlier. The median lot has 9,467 square feet,
# and the largest has 215,245.


# %%
with when_ready():
    hw2_pictures.scalings(minMaxNormalize(_train.features)[0])


# %% [markdown]
# Min-max depends on just two houses per column, the two most extreme. That one huge lot squeezes
# 95% of all lots below 0.08, and the bar for `lot_area` is a tenth as wide as the bar for
# `year_built`. The features are still not on one scale.
#
# After z-scoring, the widest bar is less than twice the narrowest. The outlier has not gone away:
# it sits at 24, and it inflates σ too. But σ comes from all the houses, so it is distorted less
# than the range is. Use min-max when a feature has natural limits, like a pixel's 0 to 255, and
# otherwise prefer z-scores. We go on with min-max for now, and in section 10 you will see what
# z-scores gain.


# %% [markdown]
# ## 3. The normal equation
#
# ### The gradient, all at once
#
# Write e for an example's error, h(x) − y. Raising θⱼ by 1 raises that error by xⱼ. So by the
# chain rule, in which the square's 2 cancels the 2 in J,
#
# $$\frac{\partial J}{\partial \theta_j} = \frac{1}{m} \sum_{i=1}^{m} e^{(i)} x_j^{(i)}$$
#
# Matrices give this for every j at once:
#
# 1. Each row of X, dotted with θ, is one prediction. So Xθ holds all m predictions, and the vector
#    e = Xθ − y holds all m errors.
# 2. The sum above is the dot product of e with **column** j of X.
# 3. A matrix product takes dot products with *rows*. So use the **transpose** Xᵀ (`.T` in NumPy),
#    whose row j is column j of X.
#
# The **gradient** ∇J, the vector of all the partial derivatives, is therefore
#
# $$\nabla J = \frac{1}{m} X^\top e = \frac{1}{m} X^\top (X \theta - y)$$
#
# Check the shapes: (n+1, m) times (m,) gives (n+1,), one derivative for each parameter. Try it on
# the points (1, 1), (2, 2), (3, 3) at θ = (0, 0). The rows of Xᵀ are (1, 1, 1) and (1, 2, 3), and
# e is (−1, −2, −3), so ∇J = (−6, −14) / 3.
#
# ### Setting it to zero
#
# Linear regression is one of the few models whose best parameters, the **least-squares** fit, have
# a formula. At the bottom of the bowl the gradient is zero, so Xᵀ(Xθ − y) = 0. Multiply out, and
# you have the **normal equation**, a system of n+1 linear equations:
#
# $$X^\top X \, \theta = X^\top y$$
#
# There is no learning rate, no loop and no need to scale. Textbooks write the answer as
# θ = (XᵀX)⁻¹Xᵀy, where ⁻¹ is the matrix inverse and not one over each entry. In code, solving a
# system is quicker and more accurate than inverting its matrix: browse `np.linalg`.
#
# If one column is a combination of others, such as the same area in square feet and in square
# metres, XᵀX has no inverse. Many θ then share the lowest cost. Drop the redundant column, or
# use a routine that picks one of them, such as the pseudo-inverse.


# %% [markdown]
# ### Exercise 2: `normalEqn` (10 points)


# %%
def normalEqn(X, y):
    """The theta with the smallest sum of squared errors, found directly by the normal equation.

    X has shape (m, n + 1) for any n, and its first column is already ones. y has shape (m,).
    Return theta, with shape (n + 1,). Leave the arguments unchanged.

    Example:
        X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]])
        y = np.array([2.0, 7.0, 6.0])
        normalEqn(X, y)
        # returns theta = [1, 2]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(normalEqn)


# %%
with when_ready():
    _exact = normalEqn(hw2_pictures.with_ones(_train.features), _train.prices)
    hw2_pictures.print_thetas({"normalEqn": _exact})


# %% [markdown]
# Read each number as the difference between two houses that are **equal in the other four
# features**. A square foot of living area adds about 111 dollars, and being a year newer adds
# about 980. One more bedroom *subtracts* about 19,900 dollars. That is not a bug: with the area
# held fixed, more bedrooms means smaller rooms. And θ₀ is the price of a house of no size built
# in the year 0, so it means nothing by itself.


# %% [markdown]
# ## 4. How good is the model?
#
# J is made for differentiating, and its unit is the squared price. People want to know how far
# off a prediction tends to be. Write ŷ for a prediction. The **root mean squared error** is
#
# $$\text{RMSE} = \sqrt{\frac{1}{m} \sum_{i=1}^{m} \left( y^{(i)} - \hat{y}^{(i)} \right)^2}$$
#
# It has the same unit as y. There is no 2 in it, so RMSE = √(2J). Neither doubling nor taking a
# root moves the minimum: the θ with the lowest J has the lowest RMSE on the same houses.


# %% [markdown]
# ### Exercise 3: `rmse` (10 points)


# %%
def rmse(y_true, y_pred):
    """The root mean squared error: the square root of the mean of the m squared errors.

    y_true and y_pred both have shape (m,).
    Return one number, in the units of y. Leave the arguments unchanged.

    Example:
        y_true = np.array([2.0, 4.0, 6.0, 8.0])
        y_pred = np.array([3.0, 3.0, 9.0, 3.0])
        rmse(y_true, y_pred)
        # returns rmse = 3
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(rmse)


# %% [markdown]
# Is an RMSE of 40 thousand dollars good? That depends on how much prices vary. **R²** compares
# the model with the simplest rival, which ignores the features and always answers ȳ, the mean of
# the true values being scored:
#
# $$R^2 = 1 - \frac{\sum_i (y^{(i)} - \hat{y}^{(i)})^2}{\sum_i (y^{(i)} - \bar{y})^2}$$
#
# The top sum is called SS_res, and the bottom one SS_tot.
#
# | R² | The predictions are |
# |---|---|
# | 1 | perfect |
# | 0.7 | good enough to remove 70% of the rival's squared error |
# | 0 | exactly as good as always predicting the mean |
# | below 0 | worse than always predicting the mean |
#
# You may read that R² = 0 is worse than predicting the mean. It is equal to it. And despite its
# name, R² can be negative. It matches the squared correlation of y and ŷ for a least-squares fit
# on its own training set, but not in general: add 100 to every prediction, and the correlation
# does not notice.


# %% [markdown]
# ### Exercise 4: `rSquared` (10 points)


# %%
def rSquared(y_true, y_pred):
    """The score R^2 = 1 - SS_res / SS_tot. It is negative for predictions worse than the mean.

    SS_res is the sum of the squared errors. SS_tot is what that sum would be if every prediction
    were the mean of y_true. y_true and y_pred both have shape (m,), and y_true is not constant.
    Return one number. Leave the arguments unchanged.

    Example:
        y_true = np.array([2.0, 4.0, 6.0, 8.0])
        y_pred = np.array([3.0, 4.0, 5.0, 10.0])
        rSquared(y_true, y_pred)
        # returns r2 = 0.7
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(rSquared)


# %%
with when_ready():
    _exact = normalEqn(hw2_pictures.with_ones(_train.features), _train.prices)
    _guesses = {
        "on-train": (_train.prices, hw2_pictures.appraise(_train.features, _exact)),
        "on-test": (_test.prices, hw2_pictures.appraise(_test.features, _exact)),
        "guess-mean": (_test.prices, np.full(_test.size, _test.prices.mean())),
        "guess-300": (_test.prices, np.full(_test.size, 300.0)),
    }
    hw2_pictures.print_scores(rmse, rSquared, _guesses)


# %% [markdown]
# On unseen houses the RMSE is about 39, against 76 for guessing the mean, and R² is 0.74.
#
# Here the test set scores better than the training set, which is luck: the few houses that the
# model misses worst fell into training. Hold out each of the other four fifths instead, and the
# test RMSE runs from 43 to 47. A test score is an estimate, so do not trust its last digits.
#
# ### Look at the errors
#
# One number hides *where* a model fails. A **residual** is the actual price minus the predicted
# one. If the model has caught the whole pattern, the residuals form a level band around zero.


# %%
with when_ready():
    _exact = normalEqn(hw2_pictures.with_ones(_train.features), _train.prices)
    hw2_pictures.errors(_test.prices, hw2_pictures.appraise(_test.features, _exact))


# %% [markdown]
# These do not. They bend upwards at both ends, so the truth is curved where our model is
# straight. They also fan out: dearer houses have larger errors. Both suggest predicting the
# logarithm of the price. More steps of descent would help with neither.
#
# Notice the few points far above the rest. The worst 6 of the 586 houses make up 23% of
# the squared error, because a miss ten times as large counts a hundred times as much. So squared
# error does not resist outliers: **it is pulled by them more than absolute error is**. Try fitting
# one constant to the prices 100, 120, 140, 160 and 180. Squared error picks their mean and
# absolute error their median, both 140. Now mistype the last as 1,800. The median stays at 140,
# and the mean jumps to 464.


# %% [markdown]
# ## 5. Batch, stochastic and mini-batch descent
#
# Most models have no normal equation, so we return to descent, with an exact answer to test it
# against. A step that reads all m examples is slow when m is in the millions. But the gradient
# is an average, and a few examples are enough to estimate an average. For a **batch** B of b
# examples, update every θⱼ simultaneously:
#
# $$\theta_j := \theta_j - \frac{\alpha}{b} \sum_{i \in B} (h(x^{(i)}) - y^{(i)}) \, x_j^{(i)}$$
#
# That is α times the gradient of section 3, with only the batch's rows in X and y, and b for m.
# One pass through all the examples is an **epoch**.
#
# | Descent | Batch size | Steps in an epoch | Each step is |
# |---|---|---|---|
# | batch | m | 1 | exact and expensive |
# | mini-batch | in between, often 16 to 512 | m / size, rounded up | close and cheap |
# | stochastic | 1 | m | noisy and cheapest |
#
# The last batch may be short. With 235 houses in batches of 16, there are 14 full batches and
# one of 11, and for that one b is 11. In practice the rows are shuffled before each epoch. Here,
# take them in order, so that your result can be checked. In NumPy, `y[16:32]` picks rows 16 to 31,
# and a slice that runs past the end just stops there.


# %% [markdown]
# ### Exercise 5: `miniBatchGradientDescent` (10 points)


# %%
def miniBatchGradientDescent(X, y, theta, alpha, batch_size, num_epochs):
    """Descend from theta for exactly num_epochs passes over the data, with one step for each batch.

    In each epoch take the rows in order, batch_size at a time, with no shuffling. The last batch
    may be short, and batch_size may be anything from 1 to more than m. A step updates all the
    parameters at the same time, with learning rate alpha, along the gradient of that batch's cost.
    The cost J of any set of rows is half the mean of their squared errors.
    X has shape (m, n + 1) for any n, with a first column of ones. y has shape (m,), theta (n + 1,).
    Return (theta, J_history): the last theta, with shape (n + 1,), and J of all m rows after each
    epoch, with shape (num_epochs,). Leave the arguments unchanged, the theta you are given included.

    Example:
        X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]])
        y = np.array([1.0, 2.0, 3.0])
        theta = np.array([0.0, 0.0])
        alpha = 0.1
        batch_size = 2
        num_epochs = 1
        miniBatchGradientDescent(X, y, theta, alpha, batch_size, num_epochs)
        # returns theta = [0.36, 0.88]
        # returns J_history = [0.012]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(miniBatchGradientDescent)


# %% [markdown]
# With `area` alone, scaled to run from −1 to 1, there are two parameters and we can draw their
# path over the contours of J. All three runs start at zero, with α = 0.3, and read the sample
# eight times. The star is the minimum.


# %%
with when_ready():
    _scaled_area = hw2_pictures.with_ones(minMaxNormalize(_sample.features)[0])[:, 1]
    hw2_pictures.three_descents(
        miniBatchGradientDescent, rmse, 2 * _scaled_area - 1, _sample.prices, alpha=0.3, epochs=8
    )


# %% [markdown]
# For the same reading, batch descent has taken eight sure steps and is still far away. Stochastic
# descent arrives early but never settles, as each house tugs θ towards its own price; to settle,
# it needs a rate that shrinks. Mini-batches get most of the speed with little of the noise, and
# a batch is one quick matrix operation. That is why they are the usual choice.
#
# Now test batch descent, on all five scaled features, against the normal equation. Two methods
# this different rarely agree by accident.


# %%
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


# %% [markdown]
# After 1,000 steps they agree to within 0.2. After 100, `bathrooms` still has the wrong sign.
# (These θ are for the scaled sample, so they differ from those of section 3.)


# %% [markdown]
# ## 6. Reading a loss curve
#
# J is convex: one bowl, with no false bottoms. That does **not** mean that any learning rate will
# do. The bowl curves more sharply in some directions than in others. The most curved direction
# sets a speed limit: above it, each step lands higher up the opposite wall, and descent diverges.
# The least curved direction sets how long you wait. For our scaled sample the limit is 1.075.
# Here is α = 1, just under it.


# %%
with when_ready():
    _X_sample = hw2_pictures.with_ones(minMaxNormalize(_sample.features)[0])
    hw2_pictures.zigzag(miniBatchGradientDescent, _X_sample, _sample.prices, alpha=1.0, steps=25)


# %% [markdown]
# It is often said that too large a rate makes the loss bounce. What bounces is θ. With batch
# descent on this cost, J can only **fall, rise, or fall and then rise**. A curve that goes up and
# down comes from something else: stochastic steps, momentum (section 8), or a bug.
#
# The plot of J against time is the **loss curve**. Always draw it. To name its shape, take the
# first of these that holds:
#
# | Verdict | When | What to do |
# |---|---|---|
# | `"diverging"` | a cost is not finite, or the last is above the first | lower α |
# | `"oscillating"` | some step rises by over 0.1% | lower α, or use larger batches |
# | `"converged"` | the last step falls by under 0.01% | stop |
# | `"slow"` | otherwise | raise α, run longer, or scale better |
#
# The percentages are of the cost before that step, so the verdict does not depend on the unit of
# price. They are rules of thumb: with a tiny enough α, a curve looks flat far from the minimum.


# %% [markdown]
# ### Exercise 6: `classifyLossCurve` (10 points)


# %%
def classifyLossCurve(J_history):
    """Name the shape of a loss curve. Return the first of these strings whose condition holds.

    "diverging"    some cost is NaN or infinite, or the last cost is above the first
    "oscillating"  in some step the cost rises by more than 0.1%
    "converged"    in the last step the cost falls by less than 0.01%, or does not fall
    "slow"         otherwise

    A step goes from one entry to the next, and a percentage is of the cost before that step.
    J_history is a flat array of floats with at least two entries. Its finite costs are above 0.
    Leave it unchanged.

    Example:
        J_history = np.array([10.0, 6.0, 7.0, 4.0])
        classifyLossCurve(J_history)
        # returns label = 'oscillating'
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(classifyLossCurve)


# %%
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


# %% [markdown]
# ### Optional: where the limit comes from
#
# No exercise or question needs this part. The bowl's **curvature** in a direction, written λ
# (lambda), is how fast the slope changes as you walk that way: the second derivative of J. An oval
# has a long axis and a short one, and our bowl has one such axis for each parameter. (In linear
# algebra, the axes are the eigenvectors of XᵀX/m, and their curvatures are its eigenvalues.) Along
# each axis, one step of batch descent multiplies the distance to the minimum by 1 − αλ.
#
# | αλ | The distance in that direction |
# |---|---|
# | near 0 | barely shrinks |
# | 1 | vanishes in one step |
# | between 1 and 2 | changes sign and shrinks: θ zig-zags inwards |
# | above 2 | changes sign and grows: θ zig-zags outwards |
#
# So batch descent converges when
#
# $$0 < \alpha < \frac{2}{\lambda_{\max}}$$
#
# For our scaled sample the largest λ is 1.86, which gives the limit above. And J depends on each
# distance *squared*, which shrinks or grows steadily whatever its sign does, so J cannot bounce.


# %% [markdown]
# ## 7. Choosing the learning rate
#
# For most models nobody knows the limit, so you search for it. Try a **ladder** of rates, each
# about three times the last: 0.01, 0.03, 0.1, 0.3, 1, 3. Give each the same start and the same
# 200 steps. Discard the curves that diverge or oscillate, and keep the one that ends lowest.
#
# Discard first, and compare afterwards. A run that blew up may end in NaN ("not a number"), and
# both `nan < 5` and `5 < nan` are false, so a plain `min` can return it as the winner.


# %% [markdown]
# ### Exercise 7: `chooseLearningRate` (10 points)


# %%
def chooseLearningRate(histories):
    """Choose the learning rate whose curve ends at the lowest cost, among the usable curves.

    A curve is usable unless classifyLossCurve calls it "diverging" or "oscillating".
    histories is a dict {alpha: J_history}, in any order. Each J_history is a flat array of floats
    with at least two entries, and their lengths may differ.
    Return that alpha, the smallest one if final costs are equal, or None if no curve is usable.
    Leave the argument unchanged.

    Example:
        histories = {
            0.01: np.array([9.0, 8.0, 7.0]),
            0.1: np.array([9.0, 5.0, 3.0]),
            1.0: np.array([9.0, 1.0, 2.0]),
        }
        chooseLearningRate(histories)
        # returns alpha = 0.1
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(chooseLearningRate)


# %%
with when_ready():
    _X_sample = hw2_pictures.with_ones(minMaxNormalize(_sample.features)[0])
    _rungs = {
        rate: miniBatchGradientDescent(
            _X_sample, _sample.prices, np.zeros(6), rate, _sample.size, 200
        )[1]
        for rate in (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
    }
    hw2_pictures.ladder(classifyLossCurve, chooseLearningRate, _rungs)


# %% [markdown]
# The best rung, α = 1, is the last one before the cliff. It starts worse than 0.3 because it
# zig-zags, so do not judge by the first few steps. Even it is still `"slow"`, at 773 against a
# minimum of 762. The least curved direction is 1/300 as curved as the most curved, and no rate
# can suit both. When the best rung is slow, improve the scaling.
#
# ### When the loss is NaN
#
# Here is the ladder's gentlest rate, 0.01, on the same houses with no scaling.


# %%
with when_ready():
    _X_raw = hw2_pictures.with_ones(_sample.features)
    _theta, _blow_up = miniBatchGradientDescent(
        _X_raw, _sample.prices, np.zeros(6), 0.01, _sample.size, 6
    )
    print("J:", *(f"{cost:.0e}" for cost in _flat(_blow_up)), sep="  ")


# %% [markdown]
# J grows a trillionfold at every step. Within 30 steps it overflows to `inf`, and later
# `inf - inf` makes NaN. NaN is the end of the story, so print the first few costs to see how it
# began. Then check these, in order:
#
# 1. **The data.** If even the first cost is NaN, look for missing values:
#    `np.isfinite(X).all()`, and the same for y. One NaN spreads to all of θ.
# 2. **The scaling.** Was it applied, to the array that you really passed in? Did a constant
#    column, such as the ones, make it divide zero by zero?
# 3. **The learning rate.** If the costs start finite and grow, divide α by 10 until they fall.
# 4. **The gradient.** A small enough α always lowers J. If it still rises, suspect the sign of
#    the update, then the derivative. Compare that with (J(θ + δ) − J(θ − δ)) / (2δ), moving one
#    parameter at a time by a small δ.


# %% [markdown]
# ## 8. Adam
#
# On the raw features the speed limit is just above 1e-8, set by the huge `lot_area`, and every
# other parameter has to crawl at that rate too. **Adam** gives each parameter a step size of its
# own. It keeps two running averages for each: u, of the gradient g, and v, of its square. Both
# start at zero. At step t = 1, 2, 3, …, with g = ∇J taken on all the examples and every operation
# done entry by entry:
#
# $$u := \beta_1 u + (1 - \beta_1) \, g \qquad v := \beta_2 v + (1 - \beta_2) \, g^2$$
#
# $$\hat{u} = \frac{u}{1 - \beta_1^t} \qquad \hat{v} = \frac{v}{1 - \beta_2^t}$$
#
# $$\theta := \theta - \alpha \, \frac{\hat{u}}{\sqrt{\hat{v}} + \varepsilon}$$
#
# Use β₁ = 0.9, β₂ = 0.999 and ε = 1e-8. (Most books call u "m", a letter that we have used up.)
#
# - **Momentum.** In the average u, zig-zags cancel and a steady slope remains.
# - **A scale for each parameter.** Dividing by the root of v cancels the size of the gradient.
#   The first step moves every parameter by almost exactly α, whether its gradient is 1 or a
#   million. That makes a good test of your code. The ε only prevents division by zero.
# - **Bias correction.** Averages that start at zero are too small at first: after one step, u is
#   only 0.1 g. The middle line makes up for that. It does not overwrite u and v.


# %% [markdown]
# ### Exercise 8: `adamDescent` (10 points)


# %%
def adamDescent(X, y, theta, alpha, num_iters):
    """Take exactly num_iters steps of Adam from theta, with learning rate alpha.

    The cost J is half the mean of the squared errors, and g is its gradient on all m rows.
    Each parameter has two running averages, which start at 0: of g, with decay beta1 = 0.9, and of
    g squared, with decay beta2 = 0.999. In step t = 1, 2, ... update both, and correct a copy of
    each by dividing it by (1 - its beta to the power t). Then move downhill by alpha times the
    corrected first, divided by (the root of the corrected second, plus epsilon = 1e-8).
    X has shape (m, n + 1) for any n, with a first column of ones. y has shape (m,), theta (n + 1,).
    Return (theta, J_history): the last theta, with shape (n + 1,), and J after each step, with
    shape (num_iters,). Leave the arguments unchanged, the theta you are given included.

    Example:
        X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]])
        y = np.array([2.0, 7.0, 4.0])
        theta = np.array([1.0, 2.0])
        alpha = 0.5
        num_iters = 2
        adamDescent(X, y, theta, alpha, num_iters)
        # returns theta = [0.5814, 1.4277]
        # returns J_history = [2.2083, 2.2406]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(adamDescent)


# %%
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


# %% [markdown]
# At α = 0.01, which made plain descent explode, Adam ripples with its momentum and then beats
# plain descent at a safe rate. But it stalls far above the minimum of 762, which plain descent
# on scaled features all but reaches. Adam rescales each parameter separately, and this valley
# runs diagonally: `year_built` is always near 2000, so its column is almost a multiple of the
# column of ones. Both of our scalings fix that, because they shift each feature as well as
# shrink it. Adam forgives poor scaling, but it does not replace good scaling.


# %% [markdown]
# **Question 1.** Here are three runs of descent on the same z-scored data. In run A the cost
# falls at every step, and is still falling after 200. In run B it falls for ten steps, then grows
# until it is NaN. In run C it falls quickly, then keeps jumping up and down around one level. For
# each, say what is happening and what you would change. Which of them cannot be a correct batch
# descent, and why?


# %% [markdown]
# **Answer 1.**
#
# YOUR ANSWER HERE


# %% [markdown]
# ## 9. Descent or the normal equation?
#
# | | Normal equation | Batch descent |
# |---|---|---|
# | Work | O(mn² + n³), once | O(mn) for each step |
# | To choose | nothing | α and the number of steps |
# | Scaling | not needed | needed |
# | Answer | exact, up to rounding | closer with every step |
# | Works for | least squares | any cost with a gradient |
#
# O(mn) means that the number of operations grows like m × n.
# Forming XᵀX costs mn², and solving the system costs n³. Ten times the features means a hundred to
# a thousand times the work, but only ten times the work for a step of descent.


# %% [markdown]
# **Question 2.** Would you use descent or the normal equation for (a) the Ames houses, with
# m = 2,344 and n = 5, and (b) a million advertisements with 100,000 features each? Support each
# choice with a rough count of operations. Then suppose that on (a) the two methods give different
# values of θ. Name two possible causes, other than a bug.


# %% [markdown]
# **Answer 2.**
#
# YOUR ANSWER HERE


# %% [markdown]
# ## 10. From raw features to an honest score
#
# The test set stands in for houses that are not yet on the market, so nothing that you fit may
# depend on it. That includes the scaling statistics. Breaking this rule is **data leakage**, and
# here are two easy ways to do it.


# %%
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


# %% [markdown]
# Done properly, the RMSE is 39.088, as in section 4. So leakage does not always flatter the score.
#
# - **Scaling the test set by its own statistics** changes what the inputs mean. An area of 1.0 was
#   5,642 square feet in training, and is now 3,395. That usually hurts, and here it triples the
#   error.
# - **Pooling both sets for the statistics** changes nothing here, since a converged least-squares
#   fit makes the same predictions however its columns are shifted and stretched. Other models,
#   and a descent that is stopped early, are affected.
#
# Both are wrong for the same reason, whatever they do to the score: they use data that a deployed
# model would not have. Choosing α or the features by their test score is leakage too, and that
# kind does flatter. Compare learning rates by training cost, as the ladder did, and compare
# models on a third, *validation* set.
#
# Now put it all together:
#
# 1. Find each feature's μ and σ on the **training set**, and z-score it. Then add the ones.
# 2. Run batch descent from θ = 0.
# 3. Restore θ to the raw features, so that anyone can use it without knowing μ and σ.
# 4. Predict the **test set**, and score it with RMSE and R².
#
# For step 3, the model that you fitted is
#
# $$h(x) = \theta_0 + \sum_{j=1}^{n} \theta_j \, \frac{x_j - \mu_j}{\sigma_j}$$
#
# Multiply it out. What multiplies xⱼ is its raw slope, and all the rest is the raw intercept. You
# may call your earlier functions.


# %% [markdown]
# ### Exercise 9: `fitAndEvaluate` (10 points)


# %%
def fitAndEvaluate(X_train, y_train, X_test, y_test, alpha, num_iters):
    """Fit a model to the training set, and score it on the test set.

    Z-score each feature by the training set's mean and standard deviation (the variance divides
    by m), then put a column of ones first. From a theta of zeros, take exactly num_iters steps of
    batch descent with learning rate alpha, on the cost J: half the mean of the squared errors.
    X_train has shape (m, n) and X_test (m_test, n), for any n, with no column of ones.
    y_train has shape (m,) and y_test (m_test,).
    Return (theta_raw, test_rmse, test_r2). theta_raw has shape (n + 1,), intercept first, and
    predicts from raw features what theta predicts from scaled ones. The two numbers are that
    model's rmse and rSquared on the test set. Leave the arguments unchanged.

    Example:
        X_train = np.array([[1.0], [1.0], [5.0], [5.0]])
        y_train = np.array([2.0, 4.0, 8.0, 10.0])
        X_test = np.array([[7.0], [15.0]])
        y_test = np.array([4.0, 14.0])
        alpha = 0.5
        num_iters = 1
        fitAndEvaluate(X_train, y_train, X_test, y_test, alpha, num_iters)
        # returns theta_raw = [0.75, 0.75]
        # returns test_rmse = 2
        # returns test_r2 = 0.84
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(fitAndEvaluate)


# %%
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


# %% [markdown]
# With α = 0.3, 200 steps match the normal equation in every digit shown. That is what z-scores
# gain. On the training set, the bowl is about 1,400 times as curved in one direction as in another
# after min-max scaling, and only 7 times after z-scoring, which also centres each column.


# %% [markdown]
# ## 11. The same three steps, next time
#
# You chose a **hypothesis**, measured it with a **cost**, and lowered the cost by **descent**.
# To predict a yes or a no, such as whether a house sells within a month, **logistic regression**
# takes the same three steps. Its hypothesis squashes the same weighted sum into a probability:
#
# $$h(x) = \frac{1}{1 + e^{-z}} \qquad z = \theta_0 + \theta_1 x_1 + \dots + \theta_n x_n$$
#
# Its cost is the mean, over the examples, of a loss that punishes confident mistakes:
#
# $$-y \log h(x) - (1 - y) \log (1 - h(x))$$
#
# Differentiate, and out comes the update of section 5, symbol for symbol, with the new h. There is
# no normal equation any more, and RMSE and R² give way to scores such as accuracy. Scaling,
# mini-batches, loss curves, the ladder, Adam and the untouched test set all carry over, to
# logistic regression and on to neural networks.
#
# **Before you hand in:** restart, run everything from the top, save, and run `pytest`.
