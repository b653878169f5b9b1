"""Find the slip: a small edit that makes the student's own code pass, or leaves a known mistake.

Only a line and the kind of edit leave this module. Nothing that an edited function returns, prints
or raises does. Effort is counted in characters compiled and turns of loops, never in time, so every
machine finds the same slip.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, permutations

from autograder.key import ExerciseKey
from autograder.marking.diagnosis import Diagnosis, answer_in, diagnose, is_right
from autograder.marking.line_finder.edits import (
    likely_edits,
    statement_edits,
    unlikely_edits,
    untidiness,
)
from autograder.marking.line_finder.listing import Edit, Listing
from autograder.result import Finding, Location
from autograder.sandbox.call import Outcome
from autograder.sandbox.instruments import weavers
from autograder.sandbox.trials import Runner, Trial
from autograder.submission.blocks import UNPARSABLE, Block
from autograder.submission.code import Program

MOST_CHARACTERS = 6000  # of code, without comments and docstrings
# Effort is in characters compiled. These are what a call, a turn of a loop, and a character that
# needs instruments count as.
CALL_EFFORT, TURN_EFFORT, WOVEN_EFFORT = 100, 10, 3
FULL_EFFORT, QUICK_EFFORT = 650_000, 15_000
LEAST_EFFORT = 10_000  # with less left, listing more edits would take longer than trying them
FIRST_BATCH, LARGEST_BATCH = 30, 200
# These can hide a mistake as well as undo one, so they count only if the code then passes.
DOUBTFUL = {"surplus", "needless", "missing", "count", "number"}


@dataclass(frozen=True)
class Slip:
    location: Location
    kind: str
    remaining: Sequence[Finding] = ()  # the known mistake that is left, if one is
    is_proved: bool = True  # false if the edit may itself have made that mistake


@dataclass(frozen=True)
class _Candidate:
    block: Block
    edit: Edit
    text: str


@dataclass(frozen=True)
class Work:
    """A function that fails, and what is known of it."""

    runner: Runner
    key: ExerciseKey
    exercises: Collection[str]  # the others among them are never edited
    program: Program
    outcomes: Sequence[Outcome]
    found: Diagnosis


def find_slip(work: Work, effort: int) -> Slip | None:
    try:
        return _Search(work, effort).likeliest()
    except UNPARSABLE:  # too deeply nested to write out
        return None


class _Search:
    def __init__(self, work: Work, effort: int) -> None:
        self.work, self.effort = work, effort
        self.runner, self.key, self.program = work.runner, work.key, work.program
        found, outcomes, key = work.found, work.outcomes, work.key
        self.found = found
        self.instruments = ["lenient"] * any(outcome.lenient for outcome in outcomes)
        # A wrong edit is often right on a hand example, and seldom on drawn numbers.
        shown = found.case if found.case is not None and found.case < len(key.cases) else 0
        drawn = (case for case in found.failing if key.examples <= case < key.public)
        self.case = next(drawn, shown)
        # Most edits of an endless loop are endless too, and use up every turn that they are given.
        self.turn_effort = TURN_EFFORT * (4 if found.ids == ["timeout"] else 1)
        self.half_repair: tuple[_Candidate, list[Outcome], Diagnosis] | None = None

    def likeliest(self) -> Slip | None:
        exercises = self.work.exercises
        own = self.program.own_blocks(exercises)
        listings = {
            b: Listing(b.text) for b in own if b.kind in ("function", "constant", "variable")
        }
        if not 0 < sum(len(each.text({})) for each in listings.values()) <= MOST_CHARACTERS:
            return None
        texts = (value.text for answer in self.key.styles[0].answers for value in answer)
        known = sorted({*exercises, *(text.strip("'") for text in texts if text)})
        self.runner.stops = 0
        tried = {(block, listing.text({})) for block, listing in listings.items()}
        likely = partial(likely_edits, parameters=self.key.parameters, known=known)
        stages = [likely, partial(unlikely_edits, known=known)]
        if self.found.ids == ["mutates-input"]:  # every number is right, so every formula is
            stages = [partial(statement_edits, parameters=self.key.parameters)]
        for stage in stages:
            edits = ((b, listing, e) for b, listing in listings.items() for e in stage(listing))
            if self.effort > LEAST_EFFORT and (repair := self._repair(self._ranked(edits, tried))):
                return Slip(repair.block.location(repair.edit.line), repair.edit.kind)
        if not self.half_repair:
            return None
        candidate, outcomes, rest = self.half_repair
        edited = self.program.with_block(candidate.block, candidate.text)
        second = replace(self.work, program=edited, outcomes=outcomes, found=rest)
        is_proved = self.found.earns or bool(find_slip(second, FULL_EFFORT // 6))
        location = candidate.block.location(candidate.edit.line)
        return Slip(location, candidate.edit.kind, rest.findings, is_proved)

    def _ranked(
        self, edits: Iterable[tuple[Block, Listing, Edit]], tried: set[tuple[Block, str]]
    ) -> Iterator[_Candidate]:
        """The likeliest first, each once. A line that raised, or that holds a clue, is likelier."""
        suspect = self.found.findings[0].location
        for_real_data = self.found.ids == ["fails-on-real-data"]

        def rank(item: tuple[Block, Listing, Edit]) -> tuple[float, int]:
            block, listing, edit = item
            line = block.line + edit.line - 1
            is_suspect = suspect and (suspect.cell, suspect.line) == (block.cell, line)
            is_guard = for_real_data and edit.kind in ("needless", "surplus")
            return edit.cost + untidiness(listing, edit) - bool(is_suspect) - 9 * is_guard, line

        for block, listing, edit in sorted(edits, key=rank):
            # With a term added, a constant or an argument handed back would become a solution.
            if self.found.idle and edit.kind == "missing":
                continue
            if (block, text := listing.text(edit.rows)) not in tried:
                tried.add((block, text))
                yield _Candidate(block, edit, text)

    def _repair(self, candidates: Iterator[_Candidate]) -> _Candidate | None:
        size = FIRST_BATCH
        while size > 0 and (batch := list(islice(candidates, size))):
            before = self.effort
            if repair := self._first_repair(batch):
                return repair
            size = min(2 * size, LARGEST_BATCH, len(batch) * self.effort // (before - self.effort))
        return None

    def _first_repair(self, batch: list[_Candidate]) -> _Candidate | None:
        """Most edits fail the case that the student's code failed, and need no other."""
        key = self.key
        screened = self._run(batch, [self.case])
        hopeful = [c for c, (outcome,) in screened if self._hopeful(c, outcome)]
        if len(key.cases) > 20:  # its answers are few, so one is often right by chance
            sample = [*self.found.failing[-2:], *range(0, key.examples, 2)]
            sample = [case for case in sample if case < len(key.cases)]
            hopeful = [
                candidate
                for candidate, outcomes in self._run(hopeful, sample)
                if all(map(is_right, [key] * len(sample), outcomes, sample))
            ]
        # A few are tried on everything at once, which saves starting another process.
        calls = key.calls if len(hopeful) < 3 else key.cases
        for candidate, outcomes in self._run(hopeful, range(len(calls))):
            rest = diagnose(key, outcomes, candidate.text)
            if rest.passed and self.effort > -FULL_EFFORT:
                ((_, large),) = self._run([candidate], range(len(calls), len(key.calls)))
                if diagnose(key, [*outcomes, *large]).passed:
                    return candidate
            elif not self.half_repair and self._leaves_a_known_mistake(candidate, rest):
                self.half_repair = candidate, outcomes, rest
        return None

    def _hopeful(self, candidate: _Candidate, outcome: Outcome) -> bool:
        if outcome.error:
            return False
        if is_right(self.key, outcome, self.case) and not outcome.changed:
            return True
        is_named = self.found.earns and len(self.found.findings) == 1
        is_same = outcome.value == self.work.outcomes[self.case].value
        if is_named or is_same or self.half_repair or self._is_doubtful(candidate):
            return False
        if (answer := answer_in(outcome, self.key)) and self.key.may_be_known(answer, self.case):
            return True
        orders = permutations(outcome.value.parts) if len(self.key.returns) > 1 else ()
        reordered = (Outcome(replace(outcome.value, parts=order)) for order in orders)
        return any(is_right(self.key, each, self.case) for each in reordered)

    def _is_doubtful(self, candidate: _Candidate) -> bool:
        """Whether only a pass would show that this edit is the right one."""
        kind = candidate.edit.kind
        # Where the mistakes are known already, an edit only has to take one of them away.
        return (kind in DOUBTFUL and not self.found.earns) or (self.found.idle and kind != "return")

    def _leaves_a_known_mistake(self, candidate: _Candidate, rest: Diagnosis) -> bool:
        if not rest.earns or rest.passed or self._is_doubtful(candidate):
            return False
        if self.found.earns:
            return set(rest.ids) < set(self.found.ids)
        return len(rest.ids) == 1 and rest.ids[0] not in self.key.alone

    def _run(
        self, candidates: Sequence[_Candidate], calls: Sequence[int]
    ) -> list[tuple[_Candidate, list[Outcome]]]:
        if not (candidates and calls):
            return [(candidate, []) for candidate in candidates]
        edits, turns = [(c.block, c.text) for c in candidates], self.runner.turns
        arguments = [self.key.calls[call] for call in calls]
        outcomes = self.runner.try_edits(Trial(self.program, arguments, self.instruments, edits))
        for _, text in edits:
            weight = WOVEN_EFFORT if weavers(text, self.instruments) else 1
            self.effort -= weight * len(text) + CALL_EFFORT * len(calls)
        self.effort -= self.turn_effort * (self.runner.turns - turns)
        return list(zip(candidates, outcomes, strict=True))
