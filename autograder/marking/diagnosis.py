"""Compare what a function gave with the key, and name what went wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from autograder.key import Answer, ExerciseKey, Style
from autograder.marking.relations import history_fault, relation, shape_fault
from autograder.result import Example, Finding
from autograder.sandbox.call import STOPS, Error, Outcome
from autograder.values import NOTHING, show, show_apart, unpack, value_of
from autograder.wording import Phrase, phrase


@dataclass(frozen=True)
class Diagnosis:
    findings: Sequence[Finding] = ()
    earns: bool = False  # whether the findings account for all that is wrong
    case: int | None = None  # the failing call that the findings are about
    failing: Sequence[int] = ()
    notes: Sequence[Phrase] = ()
    idle: bool = False  # it gives back an argument, or the same thing whatever the input

    @property
    def passed(self) -> bool:
        return not self.findings

    @property
    def ids(self) -> list[str]:
        return [finding.id for finding in self.findings]


def diagnose(key: ExerciseKey, outcomes: Sequence[Outcome], text: str = "") -> Diagnosis:
    """`outcomes` answer the key's calls, in order, or only its cases. `text` is the code."""
    small = outcomes[: len(key.cases)]
    answers = [answer_in(outcome, key) for outcome in small]
    style, failing = _nearest_style(key, answers)
    changed = ", ".join(
        name for i, name in enumerate(key.parameters) if any(i in o.changed for o in outcomes)
    )
    notes = [phrase("detail.changed", names=changed)] if changed else []
    if failing:
        found = _name(key, small, style, failing, text)
        idle = all(_hands_back(key, answers[i], i) for i in failing) or _is_constant(small)
        if idle and len(found.findings) > 1:  # doing nothing looks like leaving out every step
            found = Diagnosis([Finding("unrecognised")])
        case = failing[0] if found.case is None else found.case
        return Diagnosis(found.findings, found.earns and not idle, case, failing, notes, idle)

    # Right work that is only too slow for a realistic input still passes.
    realistic = range(len(key.cases), min(len(outcomes), len(key.calls)))
    judged = (i for i in realistic if not _ran_out_of_time(outcomes[i].error))
    if failing := [i for i in judged if not is_right(key, outcomes[i], i)]:
        return Diagnosis([Finding("fails-on-real-data")], False, failing[0], failing, notes)
    mutation = [Finding("mutates-input", notes)] if changed else []
    notes = [Phrase(f"{note}.note") for note in style.notes]
    return Diagnosis(mutation, True, notes=notes + _form_notes(key, small[0], style.answers[0]))


def answer_in(outcome: Outcome, key: ExerciseKey) -> Answer | None:
    """The returned values one by one, if there are as many as were asked for."""
    values = (outcome.value,) if len(key.returns) == 1 else outcome.value.parts
    return values if len(values) == len(key.returns) and not outcome.error else None


def is_right(key: ExerciseKey, outcome: Outcome, call: int) -> bool:
    answer, tolerance = answer_in(outcome, key), tolerance_for(key, call)
    return any(_agree(answer, expected, tolerance) for expected in key.accepted(call))


def tolerance_for(key: ExerciseKey, call: int) -> float:
    return key.tolerance if call < len(key.cases) else key.realistic_tolerance


def _ran_out_of_time(error: Error | None) -> bool:
    return error is not None and (error.type, error.text) == ("timeout", "")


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
    key: ExerciseKey, outcomes: Sequence[Outcome], style: Style, failing: list[int], text: str
) -> Diagnosis:
    answers = [answer for outcome in outcomes if (answer := answer_in(outcome, key))]
    complete = len(answers) == len(outcomes)
    ids = key.look_up(answers) if complete else None
    if ids and key.shows(ids, text):
        return Diagnosis([Finding(id) for id in sorted(ids)], earns=True)
    if failing[0] >= key.public:
        return Diagnosis([Finding("fails-on-new-inputs")])
    if ids == frozenset() and key.judged < len(key.returns):
        yours, right = [a[-1] for a in answers], [a[-1] for a in style.answers]
        details = [history_fault(yours[failing[0] :], right[failing[0] :])]
        return Diagnosis([Finding("wrong-history", details)], earns=True)
    # An error on any public case says more than a wrong number does.
    for case, error in enumerate(outcome.error for outcome in outcomes[: key.public]):
        if error:
            id = {"SyntaxError": "syntax-error", "SystemExit": "crash"}.get(error.type, "exception")
            return Diagnosis([Finding(error.type if error.type in STOPS else id)], case=case)
    # Where None is sometimes the right answer, it shows a missing return only if there is none.
    is_answer = (NOTHING,) in style.answers and "return" in text
    if all(outcomes[i].value == NOTHING for i in failing) and not is_answer:
        return Diagnosis([Finding("no-return")])
    if not ids and (misplaced := _misplaced(key, outcomes, text)):
        return misplaced
    return Diagnosis([_unnamed(key, outcomes, style, failing[0])])


def _misplaced(key: ExerciseKey, outcomes: Sequence[Outcome], text: str) -> Diagnosis | None:
    """Values in the wrong order, or too few or too many of them."""
    entry = "detail.returns" if len(key.returns) > 1 else "detail.returns-one"
    wrong_return = Finding("wrong-return", [phrase(entry, names=", ".join(key.returns))])
    for answers in _arrangements(outcomes, key):
        ids = key.look_up(answers)
        # One entry of a wrong list of numbers may look like a mistake of its own.
        if ids is not None and not (ids and len(key.returns) == 1) and key.shows(ids, text):
            return Diagnosis([*map(Finding, sorted(ids)), wrong_return], earns=True)
    if all(answer_in(outcome, key) for outcome in outcomes[: key.public]):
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
    if key.judged == 1 < len(key.returns):  # the result, without its history
        yield [(outcome.value,) for outcome in outcomes]
    for order in permutations(range(min(len(o.value.parts) for o in outcomes)), key.judged):
        yield [tuple(outcome.value.parts[i] for i in order) for outcome in outcomes]


def _unnamed(key: ExerciseKey, outcomes: Sequence[Outcome], style: Style, case: int) -> Finding:
    answers = [answer_in(outcome, key) or () for outcome in outcomes[: key.public]]
    # The value that the solution works out first, since the later ones are made from it.
    in_order = [name for steps in key.steps[:1] for name, *_ in steps if name in key.returns]
    pairs = zip(key.returns, answers[case], style.answers[case], strict=False)
    wrong = [name for name, a, b in pairs if not a.agrees(b, key.tolerance)]
    name = next(name for name in [*in_order, *wrong] if name in wrong)
    position = key.returns.index(name)
    yours, right = ([a[position] for a in each[: key.public]] for each in (answers, style.answers))
    got, expected = yours[case], right[case]
    if got.form == expected.form or expected.text or got.text == "None":
        rows = [max((*shape[:1], 1)) for shape in key.shapes[: key.public]]
        return Finding("unrecognised", relation(name, yours, right, case, rows))
    return Finding("wrong-shape", shape_fault(name, got, expected, key, case))


def _first_difference(answer: Answer, expected: Answer, tolerance: float) -> int:
    pairs = enumerate(zip(answer, expected, strict=True))
    return next((i for i, (a, b) in pairs if not a.agrees(b, tolerance)), 0)


def _hands_back(key: ExerciseKey, answer: Answer | None, case: int) -> bool:
    """Whether all that is judged is an argument, with no work done on it."""
    arguments = [value_of(argument) for argument in unpack(key.cases[case])]
    return answer is not None and all(
        any(value.agrees(argument, 0) for argument in arguments) for value in answer[: key.judged]
    )


def _is_constant(outcomes: Sequence[Outcome]) -> bool:
    """NaN differs from itself, so a descent that blows up does not count as one."""
    values = [part for outcome in outcomes for part in outcome.value.parts or [outcome.value]]
    distinct = {each for value in values for each in value.numbers or [value.text]}
    return len(distinct) == 1 and not outcomes[0].error


def _form_notes(key: ExerciseKey, outcome: Outcome, expected: Answer) -> list[Phrase]:
    answer = answer_in(outcome, key) or ()
    notes = [
        phrase("note.shape", name=name, yours=yours.shape, expected=right.shape)
        for name, yours, right in zip(key.returns, answer, expected, strict=True)
        if yours.shape != right.shape
    ]
    return notes + [phrase("note.list", name=key.returns[0])] * bool(answer[0].parts)


def example(key: ExerciseKey, case: int, outcome: Outcome) -> Example:
    arguments = zip(key.parameters, unpack(key.calls[case]), strict=False)
    inputs = [f"{name} = {show(argument, 6)}" for name, argument in arguments]
    expected, tolerance = key.accepted(case)[0], tolerance_for(key, case)
    if answer := answer_in(outcome, key):
        nearest = max(key.accepted(case), key=lambda e: _first_difference(answer, e, tolerance))
        i = _first_difference(answer, nearest, tolerance)
        return Example(inputs, key.returns[i], *show_apart(answer[i], nearest[i]))
    yours = ", ".join(map(show, outcome.value.parts or [outcome.value]))
    returns = ", ".join(key.returns)
    return Example(
        inputs, returns, None if outcome.error else yours, ", ".join(map(show, expected))
    )
