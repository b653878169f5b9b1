"""Mark one file: run its functions, diagnose them, and follow mistakes through."""

import linecache
import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from autograder.key import ExerciseKey, Key
from autograder.marking.causes import Probe
from autograder.marking.diagnosis import diagnose, example, is_finite, is_right
from autograder.marking.errors import explain_error
from autograder.result import Finding, Location, Result, Sketch, Verdict
from autograder.sandbox.call import Error, Outcome
from autograder.sandbox.process import Sandbox, SandboxFailure
from autograder.sandbox.trials import Runner, Trial
from autograder.submission.code import Code
from autograder.submission.files import Submission, Unreadable
from autograder.values import unpack
from autograder.wording import Phrase, phrase

# For one call. Grading allows more, so that a pass in the self-check is a pass for the instructor.
CHECK_SECONDS, GRADING_SECONDS = 2.0, 4.0

Run = Callable[[Sequence[Trial]], list[list[Outcome]]]


def mark(
    submission: Submission,
    key: Key,
    sandbox: Sandbox,
    *,
    only: Collection[str] | None = None,
    hint: bool = False,
    sketch: bool = False,
    live: Run | None = None,
) -> Result:
    """With the private key this is the instructor's grading; with the public one, the self-check.

    `live` runs the student's functions in place of the sandbox, for `check(f)` in a notebook.
    """
    private = any(exercise.solution for exercise in key.exercises.values())
    runner = Runner(sandbox, submission, GRADING_SECONDS if private else CHECK_SECONDS)
    marker = _Marker(key, submission.code, runner, live or runner.run, hint, sketch)
    result = replace(unmarked(key), file=submission.path.name)
    try:
        verdicts = marker.verdicts(key.exercises if only is None else only)
    except SandboxFailure as failure:
        return replace(result, problem=phrase("problem.grader", reason=failure))
    except Unreadable as error:
        return replace(result, problem=error.problem)
    return replace(result, exercises=verdicts, enforced=runner.enforced)


def unmarked(key: Key, problem: Phrase | None = None) -> Result:
    points = sum(exercise.points for exercise in key.exercises.values())
    return Result(key.assignment, key.fingerprint, points, problem=problem)


@dataclass
class _Marker:
    key: Key
    code: Code
    runner: Runner
    run: Run
    hint: bool
    sketch: bool

    def verdicts(self, wanted: Collection[str]) -> dict[str, Verdict]:
        needed = {*wanted, *(other for name in wanted for other in self._earlier_called(name))}
        exercises = [exercise for name, exercise in self.key.exercises.items() if name in needed]
        started = [exercise for exercise in exercises if self.code.started(exercise.name)]
        trials = [Trial(self.code, e.name, [*e.cases, *e.awkward.values()]) for e in started]
        outcomes = dict(zip((e.name for e in started), self.run(trials), strict=True))
        verdicts: dict[str, Verdict] = {}
        for exercise in exercises:
            name = exercise.name
            if name in outcomes:
                failing = [e for e in self._earlier_called(name) if verdicts[e].status != "passed"]
                verdicts[name] = self._verdict(exercise, outcomes[name], failing)
            else:
                notes = [] if self.code.definition(name) else [phrase("note.missing", name=name)]
                verdicts[name] = Verdict("not_started", 0, exercise.points, notes=notes)
        return {name: verdict for name, verdict in verdicts.items() if name in wanted}

    def _earlier_called(self, name: str) -> list[str]:
        order, called = list(self.key.exercises), self.code.names_needed(name)
        return [other for other in order[: order.index(name)] if other in called]

    def _verdict(self, key: ExerciseKey, outcomes: list[Outcome], failing: list[str]) -> Verdict:
        verdict = self._judge(key, self.code, outcomes)
        if verdict.status == "passed":
            return verdict
        if failing and key.solution:
            return self._follow_through(key, verdict, failing)
        if failing:
            return self._blocked(verdict, failing)
        if self.hint and (first := verdict.mistakes[0]).id != "uses-global":
            from autograder.marking.line_finder.search import (
                find_line,  # here, so that only a hint pays to load it
            )

            # The line that raises is often not the line at fault.
            line = find_line(self.runner, self.code, key, self.key.exercises, first.location)
            located = [replace(f, location=line or f.location) for f in verdict.mistakes]
            verdict = replace(verdict, mistakes=located)
        return replace(verdict, sketch=self._sketch(key, verdict) if self.sketch else None)

    def _blocked(self, verdict: Verdict, failing: list[str]) -> Verdict:
        return Verdict("blocked", verdict.score, verdict.max_score, blocked_by=failing)

    def _follow_through(self, key: ExerciseKey, first: Verdict, failing: list[str]) -> Verdict:
        """Try again with right versions of what it calls, and keep the better mark."""
        code = self.code
        for name in failing:
            code = code.given(name, self.key.exercises[name].solution or "")
        second = self._judge(key, code, *self.runner.run([Trial(code, key.name, key.cases)]))
        if second.score < first.score:
            return first
        note = phrase("note.follow-through", names=", ".join(failing))
        return replace(second.without_student_text(), notes=[note], defined_at=first.defined_at)

    def _judge(self, key: ExerciseKey, code: Code, outcomes: list[Outcome]) -> Verdict:
        graded = outcomes[: len(key.cases)]
        found = diagnose(key, graded)
        with suppress(RecursionError):  # too deeply nested to rewrite
            found = Probe(self.key, key, code, self.runner).closer_look(found)
        findings = list(found.findings)
        if found.error:
            details = [*findings[0].details, *explain_error(found.error)]
            where = findings[0].location or self._locate(found.error)
            findings[0] = Finding(findings[0].id, details, where)
        notes = list(found.notes)
        if found.passed:
            notes += _awkward_notes(key, outcomes[len(key.cases) :])
        if broken := code.broken_copy(key.name):
            notes.append(phrase("note.broken-copy", line=broken.line))
        share = math.prod(key.keeps.get(finding.id, 0) for finding in findings) * found.earns
        shown = graded[found.case or 0]
        has_example = found.case is not None and not found.is_only("syntax-error", "crash")
        block = code.definition(key.name)
        return Verdict(
            "passed" if found.passed else "failed",
            key.points if found.passed else min(round(key.points * share, 2), key.points),
            key.points,
            findings,
            notes,
            example(key, found.case or 0, shown) if has_example else None,
            printed=shown.printed,
            defined_at=block.location(1) if block else None,
        )

    def _locate(self, error: Error) -> Location | None:
        if block := self.runner.blocks.get(error.file):
            return block.location(error.line)
        if self.run != self.runner.run and error.line:  # a live function, in a notebook's cell
            return Location(error.line, None, linecache.getline(error.file, error.line).strip())
        return None

    def _sketch(self, key: ExerciseKey, verdict: Verdict) -> Sketch | None:
        if not (key.trail and verdict.example and verdict.example.yours):
            return None
        calls = [arguments for arguments, _ in key.trail]
        expected = [unpack(theta).tolist() for _, theta in key.trail]
        (outcomes,) = self.run([Trial(self.code, key.name, calls)])
        thetas = [outcome.value.parts[0] for outcome in outcomes if outcome.value.parts]
        if len(thetas) < len(calls) or not all(t.form == "2" and is_finite(t) for t in thetas):
            return None
        start = unpack(calls[0])[key.parameters.index(key.returns[0])].tolist()
        yours = [theta.numbers for theta in thetas]
        if all(math.dist(a, b) < 1e-4 for a, b in zip(yours, expected, strict=True)):
            return None
        return Sketch([start, *yours], [start, *expected])


def _awkward_notes(key: ExerciseKey, outcomes: Sequence[Outcome]) -> list[Phrase]:
    """The integer input is the first case again. On the others, any finite answer will do."""
    return [
        Phrase(f"{id}.note")
        for id, outcome in zip(key.awkward, outcomes, strict=False)
        if outcome.error
        or not is_finite(outcome.value)
        or (id == "integer-input" and not is_right(key, outcome, 0))
    ]
