"""How far a wrong answer is right: which of the solution's steps are among its own values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from autograder.key import ExerciseKey
from autograder.marking.diagnosis import answer_in
from autograder.result import Finding, Step, first_wrong
from autograder.sandbox.call import Outcome
from autograder.values import Array, Json, Value, show, show_apart
from autograder.wording import Phrase

Mask = NDArray[np.bool_]
GAP = "·"  # in place of each number that was not found


def cases_to_trace(key: ExerciseKey, shown: int, failing: Sequence[int]) -> list[int]:
    """The example, and a drawn case like it: small whole numbers can turn up by chance."""
    drawn = range(key.examples, key.public) if shown < key.examples else [shown]
    shape = key.shapes[shown]

    def unlikeness(case: int) -> tuple[bool, bool, bool]:
        return key.shapes[case][1:] != shape[1:], case not in failing, key.shapes[case] != shape

    alike = sorted(drawn, key=unlikeness)
    return [shown, *alike[:1]]


def steps_reached(key: ExerciseKey, traced: Mapping[int, Outcome]) -> list[Step]:
    """For the first of the traced cases, by the accepted style that the work is nearest to."""
    styles = [_steps(key, style, traced) for style in key.steps]
    return max(styles, key=lambda steps: sum(step.status == "right" for step in steps))


def with_steps(finding: Finding, steps: Sequence[Step]) -> Finding:
    """Say where to look. A failure that has no other title is called by how far it got."""
    wrong = first_wrong(steps)
    if not wrong or (len(steps) == 1 and wrong.status == "missing") or finding.id != "unrecognised":
        return finding
    right = [step for step in steps[: steps.index(wrong)] if step.status in ("right", "negated")]
    if right:
        title, pointer = Phrase("step.right-until", step=right[-1].name), "step.next"
    else:
        title, pointer = Phrase("step.wrong-from", step=wrong.name), "step.first"
    pointer = pointer if wrong.status == "missing" else f"step.{wrong.status}"
    details = [Phrase(pointer, step=wrong.name), *finding.details]
    return replace(finding, title=title, details=details)


def _steps(key: ExerciseKey, style: Json, traced: Mapping[int, Outcome]) -> list[Step]:
    steps, passed, shown = [], set[str](), next(iter(traced))
    returned = [values[shown] for name, _, values in style if name in key.returns]
    for name, made_from, values in style:
        if not all(values[case] for case in traced):
            continue
        expected = {case: Value.from_json(values[case]) for case in traced}
        step = _returned(key, name, expected, traced) or _computed(key, name, expected, traced)
        if _is_cut_short(key, step, expected[shown], traced[shown]):
            break
        if name in key.returns or values[shown] not in returned:  # as it is after a single step
            steps.append(step)
        # Right code may leave a step out, as a mean leaves out the sum.
        if step.status in ("right", "negated", "skipped", "unreturned"):
            passed.update(made_from)
    return [
        replace(step, status="skipped", yours=None)
        if step.name in passed and step.is_wrong
        else step
        for step in steps
    ]


def _is_cut_short(key: ExerciseKey, step: Step, expected: Value, shown: Outcome) -> bool:
    """The example has its numbers, but an error may have kept the longer case from showing it."""
    on_example = _among(np.array(expected.numbers), shown, key.tolerance).all()
    return bool(shown.error and step.is_wrong and step.name in key.returns and on_example)


def _returned(
    key: ExerciseKey, name: str, expected: Mapping[int, Value], traced: Mapping[int, Outcome]
) -> Step | None:
    """Each value that came back is judged by itself."""
    answers = [answer_in(outcome, key) for outcome in traced.values()]
    if name not in key.returns or not answers[0]:
        return None
    at = key.returns.index(name)
    pairs = [(a[at], right) for a, right in zip(answers, expected.values(), strict=True) if a]
    yours, right = pairs[0]
    if yours.agrees(right, key.tolerance):
        return Step(name, show(right), "right")
    shown_yours, shown_right = show_apart(yours, right)
    is_computed = _computed(key, name, expected, traced).status == "right"
    is_among = is_computed and not _is_input(key, expected)
    return Step(name, shown_right, "unreturned" if is_among else "missing", shown_yours)


def _is_input(key: ExerciseKey, expected: Mapping[int, Value]) -> bool:
    """Entries that are the input's own, such as a minimum, turn up in any code."""
    case, value = list(expected.items())[-1]
    return all(str(number) in str(key.cases[case]) for number in value.numbers)


def _computed(
    key: ExerciseKey, name: str, expected: Mapping[int, Value], traced: Mapping[int, Outcome]
) -> Step:
    def found(sign: int = 1, *, mean: bool = False, anywhere: bool = False) -> list[Mask]:
        def wanted(case: int) -> Array:
            rows = (*key.shapes[case], 1)[0]
            return np.array([sign * n / (rows if mean else 1) for n in expected[case].numbers])

        return [
            _among(wanted(c), outcome, key.tolerance, anywhere) for c, outcome in traced.items()
        ]

    right, masks = next(iter(expected.values())), found()
    if all(mask.all() for mask in masks) and right.numbers:
        return Step(name, show(right), "right")
    negated = found(-1)
    if all(mask.all() for mask in negated) and right.numbers:
        return Step(name, show(right), "negated")
    if right.numbers and all((a | b).all() for a, b in zip(masks, found(mean=True), strict=True)):
        return Step(name, show(right), "skipped")  # it has a mean in place of a sum
    if not _is_input(key, expected) and all(mask.all() for mask in found(anywhere=True)):
        return Step(name, show(right), "surplus")
    for sign, by_case in (1, masks), (-1, negated):
        first, last = by_case[0], by_case[-1]
        if first.shape == last.shape and (first & last).any():
            some = np.where(first & last, np.multiply(sign, right.numbers), np.nan)
            yours = show(some.reshape(right.shape)).replace("nan", GAP)
            return Step(name, show(right), "partly", yours)
    return Step(name, show(right), "missing")


def _among(numbers: Array, traced: Outcome, tolerance: float, anywhere: bool = False) -> Mask:
    """Unless `anywhere` will do, several numbers do not count inside a larger array."""
    most = math.inf if anywhere or numbers.size == 1 else numbers.size
    seen = [number for number, size in traced.seen if size <= most]
    gaps = np.abs(numbers[:, None] - np.array(seen))
    return np.asarray((gaps <= tolerance / 10 * np.abs(numbers)[:, None] + 1e-12).any(axis=1))
