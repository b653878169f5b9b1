"""Whether the names in a verdict are true of the code, on inputs that no key holds.

A catalogued mistake is defined by its changes to the solution, and a general one here.
"""

from collections import defaultdict
from functools import cache
from itertools import permutations

import numpy as np

from autograder.authoring.variants import variants
from tests.benchmarks import oracle
from tests.benchmarks.grader import names, source
from tests.benchmarks.oracle import WRONG, Endless, call, difference, numbers


def names_are_true(mutant, verdict):
    exercise = source(mutant.assignment).exercises[mutant.exercise]
    function, inputs = oracle.load(mutant), oracle.inputs(mutant.exercise)
    if names(verdict) in (["timeout"], ["out-of-memory"]):
        return any(call(function, arguments).raised is Endless for arguments in inputs)
    calls = [call(function, arguments) for arguments in inputs]
    values, raised = [made.value for made in calls], {made.raised for made in calls}
    answers = oracle.expected(mutant.exercise)
    right = [
        not made.raised and min(difference(made.value, style) for style in styles) <= WRONG
        for made, styles in zip(calls, answers, strict=True)
    ]

    def makes(ids, order=None):
        return _makes(mutant, frozenset(ids), [_judged(exercise, v, order) for v in values])

    match names(verdict):
        case ["unrecognised" | "fails-on-new-inputs"]:
            return not all(right)
        case ["exception"]:
            return bool(raised - {None, Endless})
        case ["no-return"]:
            return all(value is None for value, ok in zip(values, right, strict=True) if not ok)
        case ["mutates-input"]:
            return all(right) and any(made.changed for made in calls)
        case ["wrong-history"]:
            return makes([]) and not all(right)
        case ["wrong-shape"]:
            return any(_shapes(v) != _shapes(a[0]) for v, a in zip(values, answers, strict=True))
        case ["hard-coded-size"]:
            claim = verdict.mistakes[0].details[0]
            axis, size = int(claim.id.endswith("columns")), int(claim.values["size"])
            of_size = [ok for ok, a in zip(right, inputs, strict=True) if a[0].shape[axis] == size]
            return all(of_size) and not all(right)
        case ids if "wrong-return" in ids and not makes(ids):
            rest = set(ids) - {"wrong-return"}
            counts = {len(v) if isinstance(v, tuple | list) else 1 for v in values}
            orders = permutations(range(min(counts)), exercise.judged)
            miscounted = counts != {len(exercise.returns)} and len(exercise.returns) > 1
            return (miscounted and not rest) or any(makes(rest, order) for order in orders)
        case ids:
            return makes(ids)


def _judged(exercise, value, order=None):
    """All that is returned but a history."""
    if len(exercise.returns) == 1 and not order:
        return (value,)
    order = order or range(exercise.judged)
    enough = isinstance(value, tuple | list) and len(value) > max(order)
    return tuple(value[i] for i in order) if enough else (value,)


def _shapes(value):
    parts = value if isinstance(value, tuple) else [value]
    return [getattr(numbers(part), "shape", None) for part in parts]


@cache
def _variants(assignment, name):
    found = defaultdict(list)
    for variant in variants(source(assignment).exercises[name], source(assignment).sources[name]):
        found[variant.mistakes].append(variant.function)
    return found


def _makes(mutant, ids, values):
    """Whether these mistakes explain every value. A verdict may leave out one that is in doubt."""
    exercise = source(mutant.assignment).exercises[mutant.exercise]

    def explains(function):
        for number, value in enumerate(values):
            made = _called(function, mutant.exercise, number)
            defined = _judged(exercise, made.value)
            if made.raised or (difference(value, defined) > WRONG and not _blown_up(defined)):
                return False
        return True

    known = _variants(mutant.assignment, mutant.exercise)
    wider = (made for made in known if ids and made > ids)
    return any(explains(function) for made in (ids, *wider) for function in known.get(made, ()))


@cache
def _called(function, exercise, number):
    return call(function, oracle.inputs(exercise)[number])


def _blown_up(values):
    """Rounding decides the digits of a descent that has diverged, or a division by nothing."""
    arrays = [array for array in map(numbers, values) if array is not None]
    return any(not (np.abs(array) < 1e12).all() for array in arrays)
