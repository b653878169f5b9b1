"""The verdict on one function: what is wrong with it, how far it is right, and what it earns."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from autograder.key import ExerciseKey, Key
from autograder.marking.causes import Suspect
from autograder.marking.clues import clues, function_in
from autograder.marking.diagnosis import Diagnosis, diagnose, example, is_right
from autograder.marking.errors import explain_error
from autograder.marking.steps import cases_to_trace, steps_reached, with_steps
from autograder.result import Sketch, Step, Verdict
from autograder.sandbox.call import STOPS, Outcome
from autograder.sandbox.trials import Runner, Trial
from autograder.submission.code import Program
from autograder.submission.syntax import without_comments
from autograder.values import unpack
from autograder.wording import Phrase, phrase

# Failures that say nothing of a cause, so that one is looked for and the steps are shown.
UNNAMED = {"unrecognised", "exception", "wrong-shape", "wrong-return", "no-return", "timeout"}
NUMBER = re.compile(r"(?<![\w.])\.?\d(?:[eE]-|[\w.])*")
DECIMAL = re.compile(r"(\d+\.?\d*|\.\d+)(e-\d+)?")
COMPARES = re.compile(r"[<>]|[=!]=|\bif\b|close|min|max|clip|where")


def first_trial(key: ExerciseKey, program: Program) -> Trial:
    return Trial(program, [*_key_for(key, program).calls, *key.awkward.values()])


def _key_for(key: ExerciseKey, program: Program) -> ExerciseKey:
    """A long run is slow, and only shows a limit on the steps, which takes a number to write."""
    text = "\n".join(without_comments(block.text) for block in program.blocks)
    harmless = {0, 0.5, 1, 2, *(() if COMPARES.search(text) else key.fractions)}
    is_plain = all(DECIMAL.fullmatch(n) and float(n) in harmless for n in NUMBER.findall(text))
    imports = {name for b in program.blocks if b.kind == "import" for name in b.mentions}
    return key.without_long_runs if is_plain and imports <= {"numpy", "math"} else key


@dataclass(frozen=True)
class Judge:
    whole_key: Key
    runner: Runner
    search: bool  # for the line at fault
    thorough: bool  # even where the mark does not depend on it
    sketch: bool

    def brief(self) -> Judge:
        return replace(self, search=False, sketch=False)

    def verdict(
        self,
        key: ExerciseKey,
        program: Program,
        outcomes: Sequence[Outcome],
        trusted: Mapping[str, Verdict],
    ) -> Verdict:
        """`outcomes` answer `first_trial`. `trusted` are the right exercises that it calls."""
        key, own = _key_for(key, program), program.own_blocks(self.whole_key.exercises)
        code = "\n\n\n".join(
            b.text.rstrip() for b in own if b.kind != "import" or key.name in b.binds
        )
        graded, block = outcomes[: len(key.calls)], program.definition()
        found = diagnose(key, graded, without_comments(code))
        verdict = Verdict(
            "passed",
            key.points,
            key.points,
            notes=[*found.notes, *_notes(program, graded)],
            printed=graded[found.case or 0].printed,
            defined_at=block.location(1) if block else None,
            code=code,
        )
        if found.passed:
            notes = _awkward_notes(key, outcomes[len(key.calls) :])
            asides = [note for note in notes if note.id.removesuffix(".note") in key.unavoidable]
            notes = [note for note in notes if note not in asides]
            return replace(verdict, notes=[*verdict.notes, *notes], asides=asides)

        found = self._explained(key, program, graded, found, trusted)
        share = math.prod(key.keeps.get(id, 0) for id in found.ids) * found.earns
        if self.search:
            # Imported here, so that a plain self-check does not pay to load it.
            from autograder.marking.line_finder.credit import with_slip
            from autograder.marking.line_finder.search import Work

            work = Work(self.runner, key, self.whole_key.exercises, program, graded, found)
            found, for_slip = with_slip(work, thorough=self.thorough)
            share = max(share, for_slip)
        if len(found.findings) > 1 and not any(finding.location for finding in found.findings):
            verdict = replace(verdict, notes=[phrase("note.together"), *verdict.notes])
        steps = self._steps(key, program, graded, found)
        findings = [with_steps(found.findings[0], steps), *found.findings[1:]]
        shows = found.case is not None and found.ids[0] not in ("syntax-error", "crash")
        shown = example(key, found.case or 0, graded[found.case or 0]) if shows else None
        return replace(
            verdict,
            status="failed",
            score=min(round(key.points * share, 2), key.points),
            mistakes=findings,
            example=shown,
            steps=steps,
            sketch=self._sketch(key, program) if self.sketch and shown and shown.yours else None,
        )

    def _explained(
        self,
        key: ExerciseKey,
        program: Program,
        outcomes: Sequence[Outcome],
        found: Diagnosis,
        trusted: Mapping[str, Verdict],
    ) -> Diagnosis:
        """With what the code and its error add to what the outputs show."""
        block, (first, *others) = program.definition(), found.findings
        function, error = function_in(block), outcomes[found.case or 0].error
        is_vague = not others and first.id in UNNAMED - {"no-return", "timeout"} and not found.earns
        if block and function and (is_vague or found.ids == ["wrong-history"]):
            names = {name for each in self.whole_key.exercises.values() for name in each.parameters}
            with suppress(RecursionError):  # too deeply nested to rewrite
                found = (
                    Suspect(key, program, block, function, self.runner).cause(found, names) or found
                )
            first, *others = found.findings

        details, location = list(first.details), first.location
        if error and first.id != "uses-global":
            # Only this program's: another may have been lent a solution.
            blocks = {file: b for file, b in self.runner.blocks.items() if b in program.blocks}
            said, location = explain_error(error, blocks, trusted)
            details += said
            if any(detail.id in ("error.list", "error.tuple") for detail in said):
                lists = (n for n, v in trusted.items() if "note.list" in (x.id for x in v.notes))
                details += [phrase("error.list-from", name=name) for name in lists]
        if block and function and first.id not in ("uses-global", "mutates-input"):
            for clue, line in clues(block, function, key):
                # Beside an error or a name, a clue that has no line would only distract.
                stands_out = (line and line == location) or "code" in clue.values
                if stands_out or not (error or (found.earns and not line)):
                    details, location = [*details, clue], location or line
        first = replace(first, details=details, location=location)
        return replace(found, findings=[first, *others])

    def _steps(
        self, key: ExerciseKey, program: Program, outcomes: Sequence[Outcome], found: Diagnosis
    ) -> list[Step]:
        error = outcomes[found.case or 0].error
        was_stopped = error and error.type in STOPS and error.text != "endless"
        is_named = found.earns or found.ids[0] not in UNNAMED
        if is_named or was_stopped or found.case is None or not key.steps:
            return []
        cases = cases_to_trace(key, found.case, found.failing)
        # What another exercise computes inside itself is not at hand in this one.
        own = program.own_blocks(self.whole_key.exercises)
        trial = Trial(program, [key.cases[case] for case in cases], ["trace"], traced=own)
        (traced,) = self.runner.run([trial])
        return steps_reached(key, dict(zip(cases, traced, strict=True)))

    def _sketch(self, key: ExerciseKey, program: Program) -> Sketch | None:
        if not key.trail:
            return None
        calls = [arguments for arguments, _ in key.trail]
        expected = [unpack(point).tolist() for _, point in key.trail]
        (outcomes,) = self.runner.run([Trial(program, calls)])
        points = [outcome.value.parts[0] for outcome in outcomes if outcome.value.parts]
        if len(points) < len(calls) or not all(p.form == "2" and p.is_finite for p in points):
            return None
        start = unpack(calls[0])[key.parameters.index(key.returns[0])].tolist()
        yours = [point.numbers for point in points]
        if all(math.dist(a, b) < 1e-4 for a, b in zip(yours, expected, strict=True)):
            return None
        return Sketch([start, *yours], [start, *expected])


def _notes(program: Program, outcomes: Sequence[Outcome]) -> list[Phrase]:
    notes = [phrase("note.old-numpy")] * any(o.lenient and not o.error for o in outcomes)
    last = [block for block in program.blocks if program.function in block.binds][-1:]
    if last and last[0].kind == "broken" and last[0] != program.definition():
        notes.append(phrase("note.broken-copy", line=last[0].line))
    return notes


def _awkward_notes(key: ExerciseKey, outcomes: Sequence[Outcome]) -> list[Phrase]:
    """The integer input is the first case again. On the others, any finite answer will do."""
    return [
        Phrase(f"{id}.note")
        for id, outcome in zip(key.awkward, outcomes, strict=False)
        if not (outcome.error and outcome.error.type == "timeout")
        if outcome.error
        or not outcome.value.is_finite
        or (id == "integer-input" and not is_right(key, outcome, 0))
    ]
