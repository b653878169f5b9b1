"""Simple things to say about wrong numbers that match no known mistake."""

import re
from collections.abc import Sequence

import numpy as np

from autograder.key import ExerciseKey
from autograder.values import Array, Value, show, value_of
from autograder.wording import Phrase, phrase


def relation(
    name: str, yours: Sequence[Value], right: Sequence[Value], case: int, rows: Sequence[int]
) -> list[Phrase]:
    """What holds on every case, or else on the one that is shown. `rows` has each case's m."""
    if not yours[case].is_finite:
        return [phrase("relation.not-finite", name=name)]
    if len(set(yours)) == 1:
        return [phrase("relation.constant", name=name, value=show(yours[0]))]
    if (a := yours[case].text) and (b := right[case].text):
        # An exercise that answers in words may say, for each pair of them, what decides it.
        pair = ".".join(re.sub(r"\W", "", text) for text in (a, b))
        return [phrase(f"answer.{pair}", yours=a, expected=b)]
    if any(a.form != b.form or b.text for a, b in zip(yours, right, strict=True)):
        return []
    got, expected = _joined(yours), _joined(right)
    if np.ptp(got) < 1e-9:
        return [phrase("relation.constant", name=name, value=show(round(got[0], 9) + 0.0))]
    if (got == got.round()).all():
        return [phrase("relation.whole", name=name)]
    if any(_close(got, expected.round(digits)) for digits in range(4)):
        return [phrase("relation.rounded", name=name)]
    if _close(np.sort(got), np.sort(expected)):
        return [phrase("relation.order", name=name)]
    if factor := _factor(got, expected):
        return [phrase("relation.factor", name=name, factor=show(factor))]
    if len(set(rows)) > 1:  # otherwise m is one more constant factor
        m = np.repeat(rows, [len(value.numbers) for value in right])
        for entry, scaled in ("times-m", got / m), ("over-m", got * m):
            if factor := _factor(scaled, expected):
                return [phrase(f"relation.{entry}", name=name, factor=show(factor))]
    if _close(got, expected + (got[0] - expected[0])):
        return [phrase("relation.offset", name=name, offset=show(float(got[0] - expected[0])))]
    return _only_entry(name, yours, right)


def shape_fault(name: str, yours: Value, right: Value, key: ExerciseKey, case: int) -> list[Phrase]:
    """How the shape is wrong, and what it has in common with the first argument's."""
    if yours.text:
        entry = "detail.not-numbers" if right.form else "detail.not-a-number"
        return [phrase(entry, name=name, shape=right.shape)]
    entry = "detail.shape" if yours.shape else "detail.only-one-number"
    entry = entry if right.form else "detail.one-number"
    table, transposed = key.shapes[case], value_of(np.reshape(yours.numbers, yours.shape).T)
    likenesses = {
        "relation.transposed": transposed.agrees(right, key.tolerance),
        "relation.whole-table": len(table) == 2 and yours.shape == table and len(right.shape) < 2,
        "relation.per-column": (*right.shape, *yours.shape) == table and len(yours.shape) == 1,
        "relation.per-row": (*yours.shape, *right.shape) == table and len(right.shape) == 1,
    }
    like = [phrase(id, name=key.parameters[0]) for id, holds in likenesses.items() if holds]
    return [phrase(entry, name=name, yours=yours.shape, expected=right.shape), *like[:1]]


def history_fault(yours: Sequence[Value], right: Sequence[Value]) -> Phrase:
    """How a history is wrong, where the other values returned are right."""
    if any(value.text or "x" in value.form for value in yours):
        return phrase("history.not-numbers")
    for a, b in zip(yours, right, strict=True):
        if a.form != b.form:
            return phrase("history.length", yours=len(a.numbers), expected=len(b.numbers))
    if factor := _factor(_joined(yours), _joined(right)):
        return phrase("history.factor", factor=show(factor))
    if all(len(set(value.numbers)) == 1 for value in yours) and len(_joined(yours)) > len(yours):
        return phrase("history.flat")
    return phrase("history.values")


def _only_entry(name: str, yours: Sequence[Value], right: Sequence[Value]) -> list[Phrase]:
    """The one place that is off, counted from either end, or that the first alone is right."""
    if any(len(value.shape) != 1 for value in right):
        return []
    wrong = [
        (int(i), len(b.numbers))
        for a, b in zip(yours, right, strict=True)
        for i in np.flatnonzero(~np.isclose(a.numbers, b.numbers, 1e-5, 1e-5))
    ]
    for places in {i for i, _ in wrong}, {i - size for i, size in wrong}:
        if len(places) == 1:
            return [phrase("relation.one-entry", name=name, index=places.pop())]
    is_first_right = len(wrong) == sum(len(b.numbers) - 1 for b in right) and all(
        i for i, _ in wrong
    )
    return [phrase("relation.first-entry", name=name)] * is_first_right


def _joined(values: Sequence[Value]) -> Array:
    return np.array([number for value in values for number in value.numbers])


def _close(a: Array, b: Array) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.allclose(a, b, 1e-5, 1e-8))


def _factor(got: Array, expected: Array) -> float | None:
    largest = np.abs(expected).argmax()
    with np.errstate(all="ignore"):
        factor = float(got[largest] / expected[largest])
        return factor if 1e-9 < abs(factor) < np.inf and _close(got, factor * expected) else None
