"""Compare what a function gave with the key, and name what went wrong."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from autograder.key import Answer, ExerciseKey, Style
from autograder.marking.relations import history_fault, relation
from autograder.result import Example, Finding
from autograder.sandbox.call import Error, Outcome
from autograder.values import NOTHING, Value, show, unpack, value_of
from autograder.wording import Phrase, phrase


@dataclass(frozen=True)
class Diagnosis:
    findings: Sequence[Finding] = ()
    earns: bool = False  # whether the findings account for all that is wrong
    case: int | None = None  # the first failing case
    error: Error | None = None  # for the caller to explain, as it knows the student's lines
    notes: Sequence[Phrase] = ()

    @property
    def passed(self) -> bool:
        return not self.findings

    def is_only(self, *ids: str) -> bool:
        return len(self.findings) == 1 and self.findings[0].id in ids


def diagnose(key: ExerciseKey, outcomes: Sequence[Outcome]) -> Diagnosis:
    """`outcomes` answer the key's cases, in order."""
    answers = [answer_in(outcome, key) for outcome in outcomes]
    style, failing = _nearest_style(key, answers)
    changed = ", ".join(
        name for i, name in enumerate(key.parameters) if any(i in o.changed for o in outcomes)
    )
    if not failing:
        notes = [Phrase(f"{note}.note") for note in style.notes]
        notes += _shape_notes(key, answers[0] or (), style.answers[0])
        mutation = Finding("mutates-input", [phrase("detail.changed", names=changed)])
        return Diagnosis([mutation] if changed else [], earns=True, notes=notes)

    found = _name(key, outcomes, style, failing)
    notes = [phrase("detail.changed", names=changed)] if changed else []
    earns = found.earns and not _hands_back(key, answers[failing[0]], failing[0])
    return replace(found, earns=earns, case=failing[0], notes=notes)


def answer_in(outcome: Outcome, key: ExerciseKey) -> Answer | None:
    """The returned values one by one, if there are as many as were asked for."""
    values = (outcome.value,) if len(key.returns) == 1 else outcome.value.parts
    return values if len(values) == len(key.returns) and not outcome.error else None


def is_right(key: ExerciseKey, outcome: Outcome, case: int) -> bool:
    answer = answer_in(outcome, key)
    return any(_agree(answer, style.answers[case], key.tolerance) for style in key.styles)


def _agree(answer: Answer | None, expected: Answer, tolerance: float) -> bool:
    return answer is not None and all(
        a.agrees(b, tolerance) for a, b in zip(answer, expected, strict=True)
    )


def _nearest_style(key: ExerciseKey, answers: Sequence[Answer | None]) -> tuple[Style, list[int]]:
    """The accepted style that fits the most cases, and the cases that it does not fit."""
    tried = []
    for style in key.styles:
        pairs = enumerate(zip(answers, style.answers, strict=True))
        failing = [i for i, (yours, right) in pairs if not _agree(yours, right, key.tolerance)]
        tried.append((style, failing))
        if not failing:
            break
    return min(tried, key=lambda pair: len(pair[1]))


def _name(
    key: ExerciseKey, outcomes: Sequence[Outcome], style: Style, failing: list[int]
) -> Diagnosis:
    error = outcomes[failing[0]].error
    found = [answer_in(outcome, key) for outcome in outcomes]
    answers = [answer for answer in found if answer]
    complete = len(answers) == len(outcomes)
    ids = key.look_up(answers) if complete else None
    if ids:
        return Diagnosis([Finding(id) for id in sorted(ids)], earns=True)
    if failing[0] >= key.public:
        return Diagnosis([Finding("fails-on-new-inputs")], error=error)
    if ids is not None and key.judged < len(key.returns):
        yours, right = [a[-1] for a in answers], [a[-1] for a in style.answers]
        return Diagnosis([Finding("wrong-history", [history_fault(yours, right)])], earns=True)
    if error and error.type in ("timeout", "out-of-memory", "crash"):
        return Diagnosis([Finding(error.type)], error=error)
    if size := _only_size(key, failing):
        return Diagnosis([Finding("hard-coded-size", [size])], error=error)
    if error := next((outcome.error for outcome in outcomes if outcome.error), None):
        id = {"SyntaxError": "syntax-error", "SystemExit": "crash"}.get(error.type, "exception")
        id = error.type if error.type in ("timeout", "out-of-memory", "crash") else id
        return Diagnosis([Finding(id)], error=error)
    # Where None is sometimes the right answer, only None throughout shows a missing return.
    telling = range(len(outcomes)) if (NOTHING,) in style.answers else failing
    if all(outcomes[i].value == NOTHING for i in telling):
        return Diagnosis([Finding("no-return")], earns=True)
    if misplaced := _misplaced(key, outcomes, complete):
        return misplaced
    return Diagnosis([_unnamed(key, answers, style, failing)])


def _only_size(key: ExerciseKey, failing: list[int]) -> Phrase | None:
    """Right on every case of one size, and on no other.

    Two public cases at least, to rule out luck: a private case is only the twin of a public one.
    """
    for axis, entry in enumerate(["detail.only-rows", "detail.only-columns"]):
        sizes = [shape[axis : axis + 1] for shape in key.shapes]
        right, wrong = ({s for i, s in enumerate(sizes) if (i in failing) == f} for f in (0, 1))
        size = min(right, default=())
        if size and right == {size} - wrong and sizes[: key.public].count(size) >= 2:
            return phrase(entry, size=size[0])
    return None


def _misplaced(key: ExerciseKey, outcomes: Sequence[Outcome], complete: bool) -> Diagnosis | None:
    """Values in the wrong order, or too few or too many of them."""
    asked = phrase("detail.returns", names=", ".join(key.returns))
    wrong_return = Finding("wrong-return", [asked])
    for answers in _arrangements(outcomes, key):
        ids = key.look_up(answers)
        # One entry of a wrong list of numbers may look like a mistake of its own.
        if ids is not None and not (ids and len(key.returns) == 1):
            return Diagnosis([*map(Finding, sorted(ids)), wrong_return], earns=True)
    if complete:
        return None
    returned = [outcome.value.parts or (outcome.value,) for outcome in outcomes]
    all_right = any(
        all(
            any(value.agrees(right, key.tolerance) for right in answer)
            for values, answer in zip(returned, style.answers, strict=True)
            for value in values
        )
        for style in key.styles
    )
    return Diagnosis([wrong_return], earns=all_right)


def _arrangements(outcomes: Sequence[Outcome], key: ExerciseKey) -> Iterator[list[Answer]]:
    if key.judged == 1 < len(key.returns):  # theta, without its history
        yield [(outcome.value,) for outcome in outcomes]
    for order in permutations(range(min(len(o.value.parts) for o in outcomes)), key.judged):
        yield [tuple(outcome.value.parts[i] for i in order) for outcome in outcomes]


def _unnamed(key: ExerciseKey, answers: list[Answer], style: Style, failing: list[int]) -> Finding:
    position = _first_difference(key, answers[failing[0]], style.answers[failing[0]])
    name = key.returns[position]
    yours, right = [a[position] for a in answers], [a[position] for a in style.answers]
    got, expected = yours[failing[0]], right[failing[0]]
    if got.form != expected.form and not expected.text:
        shapes = {"yours": got.text or got.shape, "expected": expected.shape}
        return Finding("wrong-shape", [phrase("detail.shape", name=name, **shapes)])
    rows = [shape[0] for shape in key.shapes] if all(key.shapes) else None
    details = relation(name, yours, right, rows)
    others = [i for i in range(len(key.returns)) if i != position]
    pairs = list(zip(answers, style.answers, strict=True))
    if others and all(a[i].agrees(b[i], key.tolerance) for a, b in pairs for i in others):
        details.append(phrase("relation.others-right", name=name))
    return Finding("unrecognised", details)


def _first_difference(key: ExerciseKey, answer: Answer, expected: Answer) -> int:
    pairs = enumerate(zip(answer, expected, strict=True))
    return next((i for i, (a, b) in pairs if not a.agrees(b, key.tolerance)), 0)


def _hands_back(key: ExerciseKey, answer: Answer | None, case: int) -> bool:
    """Whether all that is judged is an argument, with no work done on it."""
    arguments = [value_of(argument) for argument in unpack(key.cases[case])]
    return answer is not None and all(
        any(value.agrees(argument, 0) for argument in arguments) for value in answer[: key.judged]
    )


def _shape_notes(key: ExerciseKey, answer: Answer, expected: Answer) -> list[Phrase]:
    return [
        phrase("note.shape", name=name, yours=yours.shape, expected=right.shape)
        for name, yours, right in zip(key.returns, answer, expected, strict=True)
        if yours.shape != right.shape
    ]


def example(key: ExerciseKey, case: int, outcome: Outcome) -> Example:
    arguments = zip(key.parameters, unpack(key.cases[case]), strict=True)
    inputs = [f"{name} = {show(argument, 6)}" for name, argument in arguments]
    expected = key.styles[0].answers[case]
    if answer := answer_in(outcome, key):
        i = _first_difference(key, answer, expected)
        digits = next((d for d in (4, 6) if show(answer[i], d) != show(expected[i], d)), 8)
        return Example(inputs, key.returns[i], show(answer[i], digits), show(expected[i], digits))
    yours = ", ".join(map(show, outcome.value.parts or [outcome.value]))
    returns = ", ".join(key.returns)
    return Example(
        inputs, returns, None if outcome.error else yours, ", ".join(map(show, expected))
    )


def is_finite(value: Value) -> bool:
    return all(math.isfinite(n) for part in (value, *value.parts) for n in part.numbers)
