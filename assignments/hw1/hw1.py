# %% [markdown]
# # Homework 1: linear regression with one variable
#
# What is a house of 1,250 square feet worth? You will answer that from 2,930 real sales, with a
# learning algorithm that you write yourself in a few short functions. You need a little Python,
# and the chain rule.
#
# **How to work**
#
# 1. **Fill in.** Run the cells from the top. In each exercise, put your code in place of the
#    `raise` line, and run the cell. Loops are as welcome as matrix products.
# 2. **Check.** The next cell, such as `check(predict)`, tells you what is wrong, with an example
#    that you can work by hand. If you are stuck, use `check(predict, hint=True)`.
# 3. **Look.** Your own functions draw the pictures. One that is not ready says what it needs.
# 4. **Hand in.** Answer the written questions, save, and run `pytest` in this folder to check
#    everything. Hand in the file that you worked in: `hw1.ipynb` or `hw1.py`.
#
# In `hw1.py`, run the cells in VS Code or Spyder, or run `python hw1.py` and close each picture
# to go on.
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

    stop_unless_ready(Path("hw1.text.json"), "numpy", "matplotlib")
except (ImportError, OSError, ValueError):
    raise SystemExit(
        "Part of the handout is missing from this folder: hw1.text.json / autograder/selfcheck/preflight.py. Unpack the whole handout again into a new folder, copy your work into it, and run it there. Your work is unharmed."
    ) from None

import numpy as np

from autograder.lesson import flat, say, when_ready
import hw1_pictures as pictures

np.set_printoptions(suppress=True)
houses = np.genfromtxt("ames.csv", delimiter=",", names=True)
houses.setflags(write=False)
area, price = houses["area"], houses["price"]

_area, _price = houses["area"], houses["price"]
_flat, _say = flat, say
hw1_pictures = pictures
from autograder.notebook import check


# %% [markdown]
# ## NumPy in five minutes
#
# Skip this if you know NumPy. An **array** is a table of numbers. The one below has a row for each
# of three shoppers, and two columns: the apples and the melons that each bought. Its **shape** is
# (3, 2). Pick from it with `[row, column]`, counting from 0, where `:` means "all of them". So for
# any table `X`, `X[:, 1]` is the second column. Guess each result, then run the cell.


# %%
fruit_counts = np.array([[1, 0], [2, 5], [3, 4]])
print(fruit_counts)
print("fruit_counts.shape =", fruit_counts.shape)
print("fruit_counts[2, 1] =", fruit_counts[2, 1])
print("fruit_counts[0] =", fruit_counts[0])
print("fruit_counts[:, 1] =", fruit_counts[:, 1])


# %% [markdown]
# Arithmetic works entry by entry, with no loop, and `**` is a power. Between a table and a flat
# array (a plain list of numbers), it is repeated on every row.
# `@` is different: it multiplies matching entries *and adds
# them up*, which is called a **dot product**. If an apple costs 10 and a melon 100, the second
# shopper's bill is 2 × 10 + 5 × 100 = 520.


# %%
fruit_prices = np.array([10, 100])
print("fruit_prices - 1 =", fruit_prices - 1)
print("fruit_prices**2 =", fruit_prices**2)
print("fruit_counts * fruit_prices =")
print(fruit_counts * fruit_prices)
print("fruit_counts @ fruit_prices =", fruit_counts @ fruit_prices)


# %% [markdown]
# `np.sum` adds up everything. With `axis=0` it goes down the rows and gives one total for each
# column, and with `axis=1` one for each row. `np.mean`, `np.std`, `np.min` and `np.max` take
# `axis` in the same way.


# %%
print("np.sum(fruit_counts) =", np.sum(fruit_counts))
print("np.sum(fruit_counts, axis=0) =", np.sum(fruit_counts, axis=0))
print("np.sum(fruit_counts, axis=1) =", np.sum(fruit_counts, axis=1))


# %% [markdown]
# When a result surprises you, print its `.shape`. A flat array of shape (3,) is not a column of
# shape (3, 1): subtract one from the other, and you get a 3 × 3 table with no warning.


# %% [markdown]
# ## 1. Learning from examples
#
# Each dot below is a house sold in Ames, Iowa, between 2006 and 2010 (`DATA.md` has the source).


# %%
hw1_pictures.sales(_area, _price)


# %% [markdown]
# For each of these houses we know an input, its area, and the right answer, its price. Learning
# to give the answer for a new input, from examples like these, is **supervised learning**. When
# the answer is a quantity, such as a price, the task is **regression**. When it is one of a few
# categories, such as "sells within a month" or "does not", the task is **classification**.
#
# The examples that we learn from are the **training set**. This is the notation:
#
# | Symbol     | Meaning                                  | Here                                  |
# |------------|------------------------------------------|---------------------------------------|
# | $m$        | the number of training examples          | 2,930                                 |
# | $n$        | the number of features (inputs)          | 1                                     |
# | $x^{(i)}$  | the input of example $i$                 | $x^{(1)}$ is 1,656 square feet        |
# | $y^{(i)}$  | its target, the right answer             | $y^{(1)}$ is 215,000 dollars          |
# | $x_j$      | feature $j$ of an example                | $x_1$, or just $x$, is the area       |
# | $\theta_j$ | parameter $j$, a number to be learned    | an intercept and a slope              |
# | $h$        | the hypothesis, from input to prediction | area in, price out                    |
#
# The raised $(i)$ is a row number, not a power; the checker writes it as xⁱ. Formulas count the
# examples from 1 and Python counts from 0, so the first house is `area[0]`.


# %% [markdown]
# ## 2. The hypothesis
#
# Larger houses cost more, and the cloud of dots is roughly straight. So our **hypothesis** is a
# straight line, with intercept θ₀ and slope θ₁:
#
# $$ h(x) = \theta_0 + \theta_1 x $$
#
# With θ₀ = 50,000 and θ₁ = 100, a house of 1,000 square feet is priced at 150,000 dollars.
#
# One trick lets us treat the two parameters alike. Give every house an extra feature x₀ that is
# always 1. Then h(x) = θ₀x₀ + θ₁x₁, the dot product of the row (1, x) with θ. Stack the rows, and
# you have the matrix `X`, of shape (m, 2). This cell builds it, and shows its first three rows.
# (`flat` turns any list or array into a flat array of floats.)


# %%
def with_ones(feature: object) -> np.ndarray:
    column = _flat(feature)
    return np.column_stack([np.ones(column.size), column])


_with_ones = with_ones
with_ones(_area)[:3]


# %% [markdown]
# ### Exercise 1: `predict` (10 points)


# %%
def predict(X, theta):
    """Predict a value for each example: h(x) = theta[0] + theta[1] * x.

    X has shape (m, 2): a column of ones, then the feature x. theta has shape (2,).
    Return the m predictions, with shape (m,). Leave the arguments unchanged.

    Example:
        X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]])
        theta = np.array([1.0, 2.0])
        predict(X, theta)
        # returns predictions = [3, 5, 7]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(predict)


# %% [markdown]
# Choosing a line means choosing two numbers, and two numbers are a point in a plane. That plane
# is **parameter space**, and *each point in it is a whole line*. Moving right lifts the line, and
# moving up makes it steeper. Change the guesses, and run the cell again.


# %%
_guesses = {"A": (180_000, 0), "B": (-149_000, 223), "C": (120_000, 150), "D": (0, 120)}
with when_ready():
    hw1_pictures.lines(predict, _area, _price, _guesses)


# %% [markdown]
# D looks best. To learn is to search the left-hand plane for the best point of all, and for that
# a computer needs "best" as a number.


# %% [markdown]
# ## 3. The cost function
#
# A line's **error** on one house is its prediction minus the real price. The **cost function** J
# is half the mean of the squared errors:
#
# $$ J(\theta_0, \theta_1) = \frac{1}{2m} \sum_{i=1}^{m} \left( h(x^{(i)}) - y^{(i)} \right)^2 $$
#
# The sign Σ says to add up what follows it, once for each example from 1 to m.
# Do not confuse the two functions: h takes a house and gives a price, while J takes a line and
# says how badly it fits. The data stay fixed, and we look for the θ that makes J smallest.
#
# **Why square?** Plain errors cancel: 50,000 too high and 50,000 too low would add up to a perfect
# score. Absolute values would cure that too, but squares are smooth, and their derivative is
# simple. The drawback is that squared error is *more* easily pulled by **outliers**, the few
# values that lie far from the rest. For the values
# 1, 2, 3, 4, 5, the best single guess is 3 under either cost. Mistype the 5 as 50, and the best
# guess under squared error (the mean) jumps to 12. Under absolute error (the median) it stays 3.
#
# **Why divide by m?** A sum grows with every house that you add, even if the line is no worse. A
# mean can be compared between data sets of any size.
#
# **Why the 2?** It cancels the 2 that comes down when we differentiate a square. Dropping it
# doubles J everywhere and leaves the minimum exactly where it was. The steps of section 6 would
# double too, but only if you derived the gradient from that doubled J. In this homework, J always
# has the 2.
#
# Work one by hand. Take the three points (1, 1), (2, 2), (3, 3), and the line with θ₀ = 0 and
# θ₁ = 0.5. It predicts 0.5, 1 and 1.5, so
#
# $$ J = \frac{(0.5 - 1)^2 + (1 - 2)^2 + (1.5 - 3)^2}{2 \cdot 3} = \frac{3.5}{6} \approx 0.5833 $$


# %% [markdown]
# ### Exercise 2: `computeCost` (10 points)


# %%
def computeCost(X, y, theta):
    """The cost J: the sum of the squared errors h(x) - y, divided by 2m.

    X has shape (m, 2), with a first column of ones. y has shape (m,) and theta (2,).
    Return one number. Leave the arguments unchanged.

    Example:
        X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]])
        y = np.array([2.0, 7.0, 4.0])
        theta = np.array([1.0, 2.0])
        computeCost(X, y, theta)
        # returns J = 2.3333
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(computeCost)


# %% [markdown]
# ## 4. The shape of the cost
#
# Stay with the three points and hold θ₀ at 0, so that only the slope can change. Slope 1 passes
# through all three, and J = 0. Slope 0.5 costs 0.5833, and slope 0 costs 2.3333: errors twice as
# large cost four times as much. All the slopes together trace a parabola.


# %%
with when_ready():
    hw1_pictures.parabola(predict, computeCost, slopes=[0, 0.5, 1])


# %% [markdown]
# Now go back to the houses, and let both parameters move. J is a height above every point of
# parameter space, and the parabola becomes a bowl: here, a long and narrow one.


# %%
with when_ready():
    hw1_pictures.bowl(computeCost, _area, _price)


# %% [markdown]
# A bowl is easier to read from above, as a **contour plot**. Like a contour on a hiking map, each
# ring joins points of equal height. Here are the four guesses again.


# %%
with when_ready():
    hw1_pictures.contours(predict, computeCost, _area, _price, _guesses)


# %% [markdown]
# A and B are very different lines, but they lie at the same height: they fit equally badly. D is
# close to the bottom. Even there J is not 0, since no line passes through every house.
#
# The bowl is **convex**: a straight segment between any two points of its surface never passes
# below the surface. That holds for any data, because each squared error is convex in θ, and so is
# a sum of convex functions. So there is no false bottom to get stuck in: every local minimum is a
# global one. And as long as the houses do not all have the same area, there is exactly one.


# %% [markdown]
# ## 5. Which way is downhill?
#
# Drawing the bowl took thousands of tries with two parameters, and would be hopeless with twenty.
# It is cheaper to stand at one point and ask which way the ground slopes. The **partial
# derivative** ∂J/∂θⱼ says how fast J rises when θⱼ grows and the other parameter stays put.
#
# Give the error on example $i$ a name:
#
# $$ e^{(i)} = h(x^{(i)}) - y^{(i)} = \theta_0 + \theta_1 x^{(i)} - y^{(i)} $$
#
# J is the sum of the squares of these, divided by 2m. By the chain rule, the derivative of a square is
# twice the error times the derivative of the error, and there goes the 2:
#
# $$
# \frac{\partial J}{\partial \theta_j}
# = \frac{1}{2m} \sum_{i=1}^{m} 2 \, e^{(i)} \, \frac{\partial e^{(i)}}{\partial \theta_j}
# = \frac{1}{m} \sum_{i=1}^{m} e^{(i)} \, \frac{\partial e^{(i)}}{\partial \theta_j}
# $$
#
# Look at the error's formula. Raise θ₀ by 1 and the error rises by 1. Raise θ₁ by 1 and it rises
# by $x^{(i)}$. Those are the two inner derivatives, so
#
# $$
# \frac{\partial J}{\partial \theta_0}
# = \frac{1}{m} \sum_{i=1}^{m} \left( h(x^{(i)}) - y^{(i)} \right)
# $$
#
# $$
# \frac{\partial J}{\partial \theta_1}
# = \frac{1}{m} \sum_{i=1}^{m} \left( h(x^{(i)}) - y^{(i)} \right) \cdot x^{(i)}
# $$
#
# **The last factor is the one that gets forgotten.** Lifting a line changes every prediction
# alike, but tilting it changes a large house's prediction more than a small one's. So each error
# is weighted by its own x, *inside* the sum.
#
# Together the two derivatives are the **gradient**, the direction of steepest ascent. On the three
# points at θ = (0, 0), the errors are −1, −2 and −3. The first derivative is (−1 − 2 − 3)/3 = −2,
# and the second is (−1·1 − 2·2 − 3·3)/3 = −14/3.


# %% [markdown]
# ### Exercise 3: `computeGradient` (10 points)


# %%
def computeGradient(X, y, theta):
    """The two partial derivatives of J, by theta[0] and by theta[1].

    The first is the mean of the errors h(x) - y. The second is the mean of each error times its x.
    X has shape (m, 2), with a first column of ones. y has shape (m,) and theta (2,).
    Return both, with shape (2,). Leave the arguments unchanged.

    Example:
        X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]])
        y = np.array([2.0, 7.0, 4.0])
        theta = np.array([1.0, 2.0])
        computeGradient(X, y, theta)
        # returns gradient = [0.6667, 2]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(computeGradient)


# %% [markdown]
# Before you run the next cell, guess the signs. On the three points, slope 0 is too flat, slope 1
# is perfect, and slope 2 is too steep.


# %%
with when_ready():
    for _slope in 0, 1, 2:
        _gradient = computeGradient(_with_ones([1, 2, 3]), _flat([1, 2, 3]), _flat([0, _slope]))
        print(_say("lesson.gradient", slope=_slope, gradient=_flat(_gradient).round(3)))


# %% [markdown]
# A negative derivative says "raise this parameter", and a positive one says "lower it". At the
# bottom both are 0. Downhill is always *against* the gradient.


# %% [markdown]
# ## 6. Gradient descent
#
# Start anywhere, take a small step against the gradient, and repeat. That is **gradient descent**:
#
# $$
# \theta_j := \theta_j - \alpha \, \frac{\partial J}{\partial \theta_j} \qquad (j = 0, 1)
# $$
#
# The sign := means "becomes", and the **learning rate** α sets the size of the step. You need not
# shrink α as you go: the ground flattens near the bottom, so the steps shorten by themselves. Each
# step uses all m examples, so this is also called *batch* gradient descent.
#
# **Update both parameters simultaneously.** Find both derivatives at the old θ, and only then
# change anything. On the three points, from (0, 0) and with α = 0.3:
#
# | Update        | New θ₀        | ∂J/∂θ₁ is taken at  | New θ₁             |
# |---------------|---------------|---------------------|--------------------|
# | simultaneous  | 0.3 × 2 = 0.6 | (0, 0), the old θ   | 0.3 × 4.667 = 1.40 |
# | one at a time | 0.3 × 2 = 0.6 | (0.6, 0), half new  | 0.3 × 3.467 = 1.04 |
#
# In NumPy, `temp = theta` makes no copy. It is a second name for the same array, and writing to
# one changes both. `theta.copy()` makes a real copy.


# %% [markdown]
# ### Exercise 4: `gradientDescent` (10 points)


# %%
def gradientDescent(X, y, theta, alpha, num_iters):
    """Take exactly num_iters steps downhill from theta, with learning rate alpha.

    In each step, update both parameters at the same time, from the same old theta.
    X has shape (m, 2), with a first column of ones. y has shape (m,) and theta (2,).
    Return (theta, J_history): the last theta, with shape (2,), and the cost after each step, with
    shape (num_iters,). Leave the arguments unchanged, the theta you are given included.

    Example:
        X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]])
        y = np.array([2.0, 7.0, 4.0])
        theta = np.array([1.0, 2.0])
        alpha = 0.1
        num_iters = 2
        gradientDescent(X, y, theta, alpha, num_iters)
        # returns theta = [0.9133, 1.7067]
        # returns J_history = [2.0111, 1.9443]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(gradientDescent)


# %%
with when_ready():
    hw1_pictures.updates(computeCost, gradientDescent, alpha=0.3, steps=3)


# %% [markdown]
# On the left, the two methods part at the very first step. The staircase may reach the bottom too,
# but it is a different algorithm, called coordinate descent. On the right, x has been shifted to
# have mean 0, and the two land on exactly the same points. So this bug can pass a test on centred
# data, and show up later.
#
# ### Choosing the learning rate
#
# A plot of J against the number of steps is a **loss curve** (loss is another word for cost).
# Draw one whenever you train a model.
# Here are three runs on the three points. Each starts at the circle, and aims for the star.


# %%
with when_ready():
    hw1_pictures.learning_rates(computeCost, gradientDescent, alphas=[0.01, 0.33, 0.37], steps=25)


# %% [markdown]
# - **Too small** (0.01). Every step helps, but after 25 of them θ is still far from the star.
# - **Large, but safe** (0.33). θ overshoots the valley floor and zig-zags, yet J falls every time.
# - **Too large** (0.37). Each step lands higher up the opposite wall, and descent **diverges**.
#
# So a convex cost does not make every learning rate work. Descent **converges**, or settles at the
# bottom, only if α is below a limit. The more sharply the bowl curves, the lower that limit is.
# For the three points it is 0.36.
#
# Notice that θ zig-zags, but J does not. With a fixed α on this cost, J can only fall, rise, or
# fall and then rise. A loss curve that bounces up and down comes from the stochastic steps of
# homework 2, not from batch descent.
#
# ### Optional: where the limit comes from
#
# No exercise or question needs this part. Walk across the bowl in a straight line. The
# **curvature** in that direction, written λ (lambda), is how fast the slope changes as you walk:
# the second derivative of J. Straight across the valley, or straight along it, the slope at a
# distance d from the bottom is λd. So one step moves θ by αλd, and multiplies d by 1 − αλ. The
# distance shrinks only if that factor lies between −1 and 1, and so the largest curvature sets
# the limit:
#
# $$ 0 < \alpha < \frac{2}{\lambda_{\max}} $$
#
# If you know some linear algebra: these two curvatures are the eigenvalues of $X^\top X / m$. For
# the three points the largest is 5.55, and 2 / 5.55 = 0.36.


# %% [markdown]
# ## 7. Feature scaling
#
# Now for the houses. Here are 30 steps from (0, 0), with three learning rates.
# Python writes 9 × 10⁻⁷ as `9e-07`, and a billion as `1e+09`.


# %%
with when_ready():
    for _rate in 0.01, 9e-7, 7e-7:
        _theta, _costs = gradientDescent(_with_ones(_area), _price, np.zeros(2), _rate, 30)
        _intercept, _slope = _flat(_theta)
        _cost = _flat(_costs)[-1]
        print(f"alpha = {_rate:<6} theta = [{_intercept:.4g}, {_slope:.4g}]  J = {_cost:.4g}")


# %% [markdown]
# The rate that was too small a moment ago now explodes, and so does 0.0000009: on raw areas the
# limit is 0.000000799, or `7.99e-7`. Just below it, J settles and all looks well. But θ₀ has hardly
# left 0, and its best value, as you will see, is over 13,000.
#
# We have one feature but *two* columns, and one holds ones while the other holds numbers around
# 1,500. Adding 1 to θ₀ moves each prediction by a dollar, and adding 1 to θ₁ moves it by about
# 1,500. The bowl is a ravine, 25 million times more curved across than along. A rate that is safe
# across it needs tens of millions of steps to travel along it.
#
# The cure is to change the units. **Standardising**, or **z-scoring**, subtracts a feature's mean μ
# and divides by its standard deviation σ:
#
# $$
# z = \frac{x - \mu}{\sigma}, \qquad
# \mu = \frac{1}{m} \sum_{i=1}^{m} x^{(i)}, \qquad
# \sigma = \sqrt{\frac{1}{m} \sum_{i=1}^{m} \left( x^{(i)} - \mu \right)^2}
# $$
#
# In Ames, μ is about 1,500 square feet and σ about 505. A house of 2,005 square feet gets z = 1:
# one standard deviation larger than average. With several features, each column gets its own μ
# and σ. Keep them, as you will need them again.
#
# **Scale first, and add the column of ones afterwards.** That column has mean 1 and standard
# deviation 0, so z-scoring it would give 0/0 and destroy the intercept.


# %% [markdown]
# ### Exercise 5: `featureNormalize` (10 points)


# %%
def featureNormalize(X):
    """Z-score each column: subtract its mean, then divide by its standard deviation.

    X has shape (m, n) for any n, with no column of ones. The variance divides by m.
    Return (X_norm, mu, sigma), with shapes (m, n), (n,) and (n,). mu and sigma describe the X that
    you were given. Leave it unchanged.

    Example:
        X = np.array([[1.0, 20.0], [7.0, 20.0], [1.0, 30.0], [7.0, 30.0]])
        featureNormalize(X)
        # returns X_norm = [[-1, -1], [1, -1], [-1, 1], [1, 1]]
        # returns mu = [4, 25]
        # returns sigma = [3, 5]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(featureNormalize)


# %%
with when_ready():
    _scaled = featureNormalize(np.column_stack([_area]))[0]
    hw1_pictures.scaling(computeCost, gradientDescent, _area, _scaled, _price, alphas=[7e-7, 0.3])


# %% [markdown]
# Both runs start from the same line, a flat 100,000 dollars. On raw area, descent drops to the
# floor of the ravine and stalls. (Compare the two axes: drawn to scale, the rings would be thinner
# than a hair.) On z-scored area the rings are circles, so every step points straight at the
# bottom. The bowl curves equally in all directions, and any α between 0 and 2 converges.
#
# Now train the model that we will keep: 50 steps from (0, 0), with α = 0.3.


# %%
with when_ready():
    _scaled = featureNormalize(np.column_stack([_area]))[0]
    _theta, _costs = gradientDescent(_with_ones(_scaled), _price, np.zeros(2), 0.3, 50)
    _intercept, _slope = _flat(_theta)
    print(f"theta = [{_intercept:.0f}, {_slope:.0f}]  J = {_flat(_costs)[-1]:.4g}")
    hw1_pictures.loss_curve(_flat(_costs)[-50:])


# %% [markdown]
# The curve falls steeply and then flattens, at J = 1.596 billion. That is below the 1.605 billion
# at which the raw run stalled. A flat loss curve says that descent has stopped making progress;
# only on a well-scaled bowl is that good evidence of having arrived.


# %% [markdown]
# **Question 1.** A classmate says: "Scaling evens out features of different sizes. We have only one
# feature, so there is nothing to even out." Use the two contour plots to say why scaling still
# helps. Would it do to measure area in thousands of square feet, without subtracting the mean?


# %% [markdown]
# **Answer 1.**
#
# YOUR ANSWER HERE


# %% [markdown]
# ## 8. Back to dollars per square foot
#
# Descent found θ₀ = 180,796 and θ₁ = 56,453, and no square foot costs that much. These parameters
# belong to z: θ₀ is the price of a house of average area, and θ₁ is the price of one more
# *standard deviation* of area. To write the same line in x, substitute for z and collect terms:
#
# $$
# h = \theta_0 + \theta_1 \, \frac{x - \mu}{\sigma}
# = \left( \theta_0 - \frac{\theta_1}{\sigma} \, \mu \right) + \frac{\theta_1}{\sigma} \, x
# $$
#
# What multiplies x is the raw slope, and the bracket is the raw intercept:
#
# $$
# \theta_1' = \frac{\theta_1}{\sigma}, \qquad \theta_0' = \theta_0 - \theta_1' \, \mu
# $$


# %% [markdown]
# ### Exercise 6: `restoreParameters` (10 points)


# %%
def restoreParameters(theta, mu, sigma):
    """Turn a line fitted to the z-scored feature into the same line for the raw feature.

    theta has shape (2,). mu and sigma, which scaled the feature, have shape (1,).
    Return [intercept, slope] for the raw x, with shape (2,), so that
    intercept + slope * x equals theta[0] + theta[1] * (x - mu) / sigma for every x.
    Leave the arguments unchanged.

    Example:
        theta = np.array([20.0, 6.0])
        mu = np.array([4.0])
        sigma = np.array([2.0])
        restoreParameters(theta, mu, sigma)
        # returns theta_raw = [8, 3]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(restoreParameters)


# %%
with when_ready():
    _scaled, _mu, _sigma = featureNormalize(np.column_stack([_area]))
    _theta, _costs = gradientDescent(_with_ones(_scaled), _price, np.zeros(2), 0.3, 50)
    _restored = _flat(restoreParameters(_flat(_theta), _flat(_mu), _flat(_sigma)))
    _estimate = _flat(predict(_with_ones([1250]), _restored))[0]
    print(_say("lesson.line", intercept=f"{_restored[0]:,.2f}", slope=f"{_restored[1]:.3f}"))
    print(_say("lesson.estimate", area="1,250", price=f"{_estimate:,.0f}"))
    hw1_pictures.fit(predict, _area, _price, _restored, house=(1250, _estimate))


# %% [markdown]
# You should get price = 13,289.63 + 111.694 × area, which puts our house of 1,250 square feet at
# **152,907 dollars**. Before you believe any fitted line, try it against common sense.
#
# - **Sign.** Larger houses cost more, so the slope has to be positive.
# - **Size.** The slope is in dollars per square foot. The average house costs about 180,000 dollars
#   for 1,500 square feet, which is 120 a square foot, so 112 is plausible. A slope of 56,453 was
#   never restored, and one of 28.5 million was multiplied by σ instead of divided by it.
# - **A known point.** The best line always passes through the mean area and the mean price.
# - **The neighbours.** The 233 houses of 1,200 to 1,300 square feet have a median price of 150,000.
#
# The slope says that, of two houses in Ames, the one that is 100 square feet larger sold on average
# for about 11,000 dollars more. It does not promise that an extension would add that much, since
# larger houses differ in other ways too. The intercept is not the price of an empty plot: the
# smallest house has 334 square feet, and the data say nothing about 0. And area is not everything.
# A typical error, the square root of 2J, is about 56,500 dollars.


# %% [markdown]
# ## 9. New houses, and data leakage
#
# A model is for houses that it has not seen. To learn how well it will do on them, we put some
# sales aside as a **test set**, and train on the rest. The test set stands in for the future, so
# nothing in the model may be computed from it. Breaking that rule is **data leakage**.
#
# The trap is that μ and σ are part of the model, just as θ is. So split first, take them from the
# training set alone, and use those same numbers on both sets:
#
# $$
# z_{\text{train}} = \frac{x_{\text{train}} - \mu_{\text{train}}}{\sigma_{\text{train}}}, \qquad
# z_{\text{test}} = \frac{x_{\text{test}} - \mu_{\text{train}}}{\sigma_{\text{train}}}
# $$
#
# The scaled test set will not have a mean of exactly 0 or a standard deviation of exactly 1, and
# that is as it should be.


# %% [markdown]
# ### Exercise 7: `normalizeTrainTest` (10 points)


# %%
def normalizeTrainTest(X_train, X_test):
    """Z-score a training set and a test set, both with the training set's mean and standard deviation.

    X_train has shape (m, n) and X_test (m_test, n), for any n, with no column of ones.
    Return (train_norm, test_norm), with those same shapes. Leave the arguments unchanged.

    Example:
        X_train = np.array([[1.0, 20.0], [7.0, 20.0], [1.0, 30.0], [7.0, 30.0]])
        X_test = np.array([[10.0, 35.0], [22.0, 15.0]])
        normalizeTrainTest(X_train, X_test)
        # returns train_norm = [[-1, -1], [1, -1], [-1, 1], [1, 1]]
        # returns test_norm = [[2, 2], [6, -2]]
    """
    # YOUR CODE HERE
    raise NotImplementedError()


# %%
check(normalizeTrainTest)


# %% [markdown]
# Put every fifth house aside, and train on the others. Then suppose that a client asks us to price
# only the large test houses, those over 2,000 square feet.


# %%
_training = np.arange(_area.size) % 5 != 0
_large = ~_training & (_area > 2000)
with when_ready():
    _scaled, _by_training = normalizeTrainTest(
        np.column_stack([_area[_training]]), np.column_stack([_area[_large]])
    )
    _by_itself = featureNormalize(np.column_stack([_area[_large]]))[0]
    _theta, _costs = gradientDescent(_with_ones(_scaled), _price[_training], np.zeros(2), 0.3, 50)
    hw1_pictures.leakage(
        predict, computeCost, _flat(_theta), _area[_large], _price[_large], _by_training, _by_itself
    )


# %% [markdown]
# Scaled by their own μ and σ, these houses no longer look large. Their mean becomes z = 0, so
# the model prices them as average houses, and the cost doubles.
#
# You will often read that leakage flatters a model's score. It can, but neither of these two leaks does
# so as a rule:
#
# - **Scaling the test set by its own μ and σ** changes what the model's inputs mean, usually for
#   the worse, as you have just seen.
# - **Taking μ and σ from both sets together** does not change the predictions at all, once descent
#   has converged: the best line is the same line in any units. Other models are not so forgiving.
#
# Both are wrong whatever they do to the score, because they use data that a deployed model would
# not have. The score then describes a model that you could never run.


# %% [markdown]
# **Question 2.** Why must the test set be scaled with the training set's μ and σ, and not with its
# own? Say what would happen to a test set of ten mansions, and to a test set of a single house.


# %% [markdown]
# **Answer 2.**
#
# YOUR ANSWER HERE


# %% [markdown]
# ## 10. What you have built
#
# A **hypothesis** says which answers are possible, a **cost function** says how bad each one is,
# and **gradient descent** finds the best. The same three steps train logistic regression and neural
# networks. Homework 2 adds more features, and asks how to tune the descent and judge the result.
#
# Save your work, run `pytest` in this folder one last time, and hand in your file.
