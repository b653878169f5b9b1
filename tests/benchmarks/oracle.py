"""Whether code is really wrong, decided without the grader's inputs, key or comparisons.

A difference is measured as a share of 1 + |expected|, on fresh random inputs.

wrong       on some ordinary input it raises, never ends, changes an argument, has another
            shape, or differs by more than WRONG
equivalent  it is within SAME on every input
grey        the rest, on which the grader may go either way: the largest difference lies between
            the two, or only an edge input shows it (one row, no steps, a step by a threshold)

Integer arrays, constant columns and singular matrices are never drawn: they cost no marks.
"""

import ast
import copy
import math
import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np

from tests.benchmarks.reference import ACCEPTED, draw
from tests.students import script

SAME, WRONG = 1e-6, 1e-3
INPUTS, EDGE_INPUTS = 60, 12
# One word or one rate says little about the code that chose it, so these get more inputs.
CHOICES = {"classifyLossCurve": 10, "chooseLearningRate": 10}
MOST_PASSES = 20_000  # of all loops in one call, ten times what any right style needs


class Endless(BaseException):
    pass


@dataclass(frozen=True)
class Call:
    value: object = None
    raised: type | None = None
    changed: bool = False


def judge(mutant):
    function = load(mutant)
    ordinary = _distance(function, mutant.exercise, edge=False)
    if ordinary > WRONG:
        return "wrong"
    same = max(ordinary, _distance(function, mutant.exercise, edge=True)) <= SAME
    return "equivalent" if same else "grey"


@cache
def inputs(exercise, edge=False):
    rng = np.random.default_rng([2011, edge, *exercise.encode()])
    count = (EDGE_INPUTS if edge else INPUTS) * CHOICES.get(exercise, 1)
    return [draw(exercise, rng, edge) for _ in range(count)]


@cache
def expected(exercise, edge=False):
    """For each input, what each accepted style returns."""
    return [
        [call(style, arguments).value for style in ACCEPTED[exercise]]
        for arguments in inputs(exercise, edge)
    ]


def _distance(function, exercise, edge):
    """From the nearest accepted style, on the input where that is largest."""
    worst = np.zeros(len(ACCEPTED[exercise]))
    for arguments, answers in zip(inputs(exercise, edge), expected(exercise, edge), strict=True):
        made = call(function, arguments)
        if made.raised or made.changed:
            return math.inf
        worst = np.maximum(worst, [difference(made.value, answer) for answer in answers])
        if worst.min() > WRONG:
            break
    return worst.min()


def load(mutant):
    """The mutant's function, with a count in every loop so that an endless one raises."""
    tree = ast.parse(mutant.code)
    for node in ast.walk(tree):
        if isinstance(node, ast.For | ast.While):
            node.body.insert(0, ast.parse("count_pass()").body[0])
    passes = 0

    def count_pass():
        nonlocal passes
        passes += 1
        if passes > MOST_PASSES:
            raise Endless

    namespace = {"count_pass": count_pass}
    exec(_other_exercises(mutant.assignment), namespace)
    exec(compile(tree, "<mutant>", "exec"), namespace)

    def counted(*arguments):
        nonlocal passes
        passes = 0
        return namespace[mutant.exercise](*arguments)

    return counted


@cache
def _other_exercises(assignment):
    return compile(script(assignment), "<script>", "exec")


def call(function, arguments):
    given = copy.deepcopy(arguments)
    try:
        with warnings.catch_warnings(action="ignore"):
            value = function(*given)
    except (Exception, Endless) as error:
        return Call(raised=type(error))
    return Call(value, changed=not all(map(_unchanged, given, arguments)))


def _unchanged(now, before):
    if isinstance(before, dict):
        return list(now) == list(before) and all(_unchanged(now[k], before[k]) for k in before)
    return np.shape(now) == np.shape(before) and np.array_equal(now, before, equal_nan=True)


def difference(value, answer):
    """Infinite unless both have one shape. A tuple in `answer` is several returned values."""
    if isinstance(answer, tuple):
        if not isinstance(value, tuple | list) or len(value) != len(answer):
            return math.inf
        return max(map(difference, value, answer))
    if answer is None or isinstance(answer, str):
        return 0 if isinstance(value, str | None) and value == answer else math.inf
    yours, right = numbers(value), numbers(answer)
    if yours is None or right is None or yours.shape != right.shape:
        return math.inf
    with np.errstate(all="ignore"):
        gaps = np.nan_to_num(np.abs(yours - right) / (1 + np.abs(right)), nan=math.inf)
    return np.max(gaps, initial=0, where=np.isfinite(yours) | np.isfinite(right))


def numbers(value):
    """An array without its axes of length one, from any nesting of lists. None if there is none."""
    if isinstance(value, list | tuple):
        items = [numbers(item) for item in value]
        if any(item is None for item in items) or len({item.shape for item in items}) > 1:
            return None
        value = items
    array = np.asarray(value)
    return array.astype(float).squeeze() if array.dtype.kind in "biuf" else None
