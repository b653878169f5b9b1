"""The one record of a marked submission. Terminal, JSON, gradebook and pages are views of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from autograder.values import Json
from autograder.wording import Phrase, Wording

SCHEMA = 1
Status = Literal["passed", "failed", "not_started", "blocked"]


@dataclass(frozen=True)
class Location:
    line: int
    cell: int | None = None  # counted from 1, over all of a notebook's cells
    text: str = ""


@dataclass(frozen=True)
class Example:
    """A failing call, already written out."""

    inputs: Sequence[str]
    output: str
    yours: str | None  # None where the call gave no value
    expected: str


@dataclass(frozen=True)
class Finding:
    id: str
    details: Sequence[Phrase] = ()
    location: Location | None = None  # the line at fault, where it is known
    title: Phrase | None = None  # in place of the id's own
    slip: Phrase | None = None  # what to look at on that line, where an edit has shown it


@dataclass(frozen=True)
class Step:
    """One of the solution's named values on the example, and whether the student computed it."""

    name: str  # `Wording.step` puts it into words
    expected: str
    status: Literal["right", "partly", "surplus", "missing", "unreturned", "negated", "skipped"]
    yours: str | None = None  # of a value that is returned

    @property
    def is_wrong(self) -> bool:
        return self.status in ("partly", "surplus", "missing", "unreturned")


def first_wrong(steps: Sequence[Step]) -> Step | None:
    return next((step for step in steps if step.is_wrong), None)


@dataclass(frozen=True)
class Sketch:
    """A descent beside the right one: theta after each step, from the start."""

    yours: Sequence[Sequence[float]]
    expected: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Verdict:
    """How one exercise went."""

    status: Status
    score: float
    max_score: float
    mistakes: Sequence[Finding] = ()
    notes: Sequence[Phrase] = ()
    example: Example | None = None
    sketch: Sketch | None = None
    blocked_by: Sequence[str] = ()
    printed: str = ""
    defined_at: Location | None = None
    steps: Sequence[Step] = ()  # of a failure that has no name
    asides: Sequence[Phrase] = ()  # notes on right work that are shown only with hints
    code: str = ""  # the function that was marked, with its own helpers and constants

    @property
    def first_wrong_step(self) -> Step | None:
        return first_wrong(self.steps)

    def without_student_text(self) -> Verdict:
        """For a run that saw solutions or private inputs, and may have printed or returned them."""
        mistakes = [
            replace(finding, details=[detail for detail in finding.details if not detail.values])
            for finding in self.mistakes
        ]
        example = self.example and replace(self.example, yours=None)
        steps = [replace(step, yours=None) for step in self.steps]
        return replace(
            self, mistakes=mistakes, example=example, steps=steps, notes=(), printed="", sketch=None
        )


@dataclass(frozen=True)
class Result:
    assignment: str
    key: str  # the key's fingerprint
    max_score: float
    file: str | None = None
    student: str | None = None
    problem: Phrase | None = None  # why nothing could be marked
    exercises: Mapping[str, Verdict] = field(default_factory=dict)
    warnings: Sequence[Phrase] = ()  # marked, but someone should look
    enforced: Sequence[str] = ()  # how the code was confined

    @property
    def score(self) -> float | None:
        """None, never zero, for work that could not be marked."""
        if self.problem:
            return None
        return round(sum(verdict.score for verdict in self.exercises.values()), 2)

    @property
    def passed(self) -> bool:
        return not self.problem and all(v.status == "passed" for v in self.exercises.values())


def explain(finding: Finding, exercise: str, wording: Wording) -> list[str]:
    """A mistake's title, then the sentences under it."""
    title = wording.say(finding.title or Phrase(f"{finding.id}.title"), exercise)
    # The outputs prove what the code does. A cause is a guess, which a proved slip replaces.
    parts = [] if finding.title else ["why"] if finding.slip else ["why", "cause"]
    why = " ".join(filter(None, (wording.optional(f"{finding.id}.{p}", exercise) for p in parts)))
    details = [wording.say(detail, exercise) for detail in finding.details]
    return [title, *filter(None, [why]), *details]


def hints(verdict: Verdict, exercise: str, wording: Wording) -> list[str]:
    """The mistakes' own, the formula, and last the steps in words."""
    ids = [f"{finding.id}.hint" for finding in verdict.mistakes] + ["hint", "outline"]
    return list(dict.fromkeys(filter(None, (wording.optional(id, exercise) for id in ids))))


def as_json(result: Result, wording: Wording, *, hint: bool = False) -> Json:
    """The documented `--json` form."""

    def finding_json(finding: Finding, exercise: str) -> Json:
        slip = [wording.say(finding.slip, exercise)] if finding.slip else []
        return {
            "id": finding.id,
            "message": "\n".join([*explain(finding, exercise, wording), *slip]),
            "line": finding.location and finding.location.line,
            "cell": finding.location and finding.location.cell,
        }

    def notes(verdict: Verdict) -> list[Phrase]:
        return [*verdict.notes, *(verdict.asides if hint else ())]

    exercises = {
        name: {
            "status": verdict.status,
            "score": verdict.score,
            "max_score": verdict.max_score,
            "mistakes": [finding_json(finding, name) for finding in verdict.mistakes],
            "notes": [wording.say(note, name) for note in notes(verdict)],
            "steps": [vars(s) | {"words": wording.step(s.name, name)} for s in verdict.steps],
            "example": verdict.example and vars(verdict.example),
            "blocked_by": verdict.blocked_by,
            "hints": hints(verdict, name, wording) if hint and verdict.status != "passed" else [],
        }
        for name, verdict in result.exercises.items()
    }
    return {
        "schema": SCHEMA,
        "assignment": result.assignment,
        "student": result.student,
        "file": result.file,
        "score": result.score,
        "max_score": result.max_score,
        "problem": result.problem and wording.say(result.problem),
        "exercises": exercises,
        "warnings": [wording.say(warning) for warning in result.warnings],
        "key": result.key,
        "enforced": result.enforced,
    }
