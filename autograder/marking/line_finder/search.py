"""Find the line at fault: the one where a small edit makes the student's own code pass.

Only a location leaves this module. Nothing that an edited function returns, prints or raises does.
"""

import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile

from autograder.key import ExerciseKey
from autograder.marking.diagnosis import diagnose, is_right
from autograder.marking.line_finder.edits import edits_of
from autograder.marking.line_finder.listing import Edit, Listing
from autograder.result import Location
from autograder.sandbox.call import Outcome
from autograder.sandbox.process import SandboxFailure
from autograder.sandbox.trials import Runner, Trial
from autograder.submission.blocks import UNPARSABLE, Block
from autograder.submission.code import Code
from autograder.values import unpack

Candidate = tuple[Block, Edit]

MOST_EDITS = 6000
MOST_CHARACTERS = 6000  # of code, without comments and docstrings
# Processor time, so that a busy machine finds the same line.
SEARCH_SECONDS, CALL_SECONDS = 3.0, 0.2
STOP_SECONDS = 0.7  # a call's limit, and the wait for a child that ignores the order to stop
FIRST_BATCH, LARGEST_BATCH = 2, 250

# Tells how long its child has computed. A sleep would not show on it, so none is taken.
CLOCK = """
import time
def clock():
    time.sleep = lambda seconds: None
    return time.process_time()
"""


def find_line(
    runner: Runner,
    code: Code,
    key: ExerciseKey,
    exercises: Collection[str],
    raised: Location | None,
) -> Location | None:
    """Of the lines that one edit repairs, the likeliest. Other `exercises` are left alone.

    `raised` is the line on which the function stopped, if it did.
    """
    try:
        listings = {block: Listing(block.text) for block in _own(code, key.name, exercises)}
        if not 0 < sum(len(each.text({})) for each in listings.values()) <= MOST_CHARACTERS:
            return None
        # A runner remembers what timed out, and this one's short limit must not affect a mark.
        own_runner = Runner(runner.sandbox, runner.submission, CALL_SECONDS)
        return _Search(own_runner, code, key, listings).line(raised)
    except (*UNPARSABLE, SandboxFailure):  # the mark stands, with or without a line
        return None


def _own(code: Code, name: str, exercises: Collection[str]) -> list[Block]:
    """The function, and the helpers and constants it reaches without going through an exercise."""
    blocks: list[Block] = []
    names, waiting = {*exercises, name}, [name]
    while waiting:
        for block in code.definitions(waiting.pop()):
            if block.kind in ("function", "constant") and block not in blocks:
                blocks.append(block)
                waiting += sorted(block.reads - names)
                names |= block.reads
    return blocks


class _Search:
    def __init__(
        self, runner: Runner, code: Code, key: ExerciseKey, listings: dict[Block, Listing]
    ) -> None:
        self.runner, self.key, self.listings = runner, key, listings
        self.started, self.child_seconds = time.thread_time(), 0.0
        self.turns = 100 + 2 * max(_counts(key), default=0)
        self.unedited = {
            block: self._rewritten(block, {}) if block in listings else block
            for block in code.needed(key.name)
        }

    def line(self, raised: Location | None) -> Location | None:
        unedited = Code(tuple(self.unedited.values()))
        (outcomes,) = self._run([Trial(unedited, self.key.name, self.key.cases)])
        case = next((i for i, o in enumerate(outcomes) if not self._is_right(o, i)), None)
        if case is None:  # a live function may fail for a reason that is not in its text
            return None
        waiting, size = self._candidates(raised), FIRST_BATCH
        while waiting and size > 0:
            before = self._spent()
            batch, waiting = waiting[:size], waiting[size:]
            if found := self._first_repair(batch, case):
                return found[0].location(found[1].line)
            each = max(self._spent() - before, 0.001) / size
            size = min(4 * size, LARGEST_BATCH, int((SEARCH_SECONDS - self._spent()) / each))
        return None

    def _candidates(self, raised: Location | None) -> list[Candidate]:
        """The likeliest first, each once."""
        made = (
            (block, edit)
            for block, listing in self.listings.items()
            for edit in edits_of(listing, self.key.parameters)
        )
        every = list(takewhile(lambda _: self._spent() < SEARCH_SECONDS / 2, made))
        located = cache(Block.location)

        def rank(candidate: Candidate) -> tuple[float, int]:
            block, edit = candidate
            return edit.cost - (located(block, edit.line) == raised), edit.line

        every.sort(key=rank)
        distinct: dict[object, Candidate] = {}
        for block, edit in every:
            distinct.setdefault((block, *edit.rows.items()), (block, edit))
        return list(distinct.values())[:MOST_EDITS]

    def _first_repair(self, batch: Sequence[Candidate], case: int) -> Candidate | None:
        """Most edits fail the case that the student's code failed, and need no other."""
        name, cases = self.key.name, self.key.cases
        codes = [self._edited(*candidate) for candidate in batch]
        screened = self._run([Trial(code, name, [cases[case]]) for code in codes])
        hopeful = [i for i, (outcome,) in enumerate(screened) if self._is_right(outcome, case)]
        tried = self._run([Trial(codes[i], name, cases) for i in hopeful]) if hopeful else []
        passed = (i for i, o in zip(hopeful, tried, strict=True) if diagnose(self.key, o).passed)
        return next((batch[i] for i in passed), None)

    def _is_right(self, outcome: Outcome, case: int) -> bool:
        return is_right(self.key, outcome, case) and not outcome.changed

    def _edited(self, block: Block, edit: Edit) -> Code:
        return Code(tuple((self.unedited | {block: self._rewritten(block, edit.rows)}).values()))

    def _rewritten(self, block: Block, rows: Mapping[int, str]) -> Block:
        """Each loop gets a limited number of turns, which is far quicker than a timeout."""

        def limited(loop: re.Match[str]) -> str:
            indent, turns = loop[1], f"_turns{len(loop[1])}"
            counter = f"{indent}{turns} = iter(range({self.turns}))"
            return f"{counter}\n{loop[0]}\n{indent}    {turns}.__next__()"

        text = self.listings[block].text(rows)
        return replace(block, text=re.sub(r"(?m)^( *)(?:for|while) .*:$", limited, text))

    def _run(self, trials: Sequence[Trial]) -> list[list[Outcome]]:
        timing = Trial(Code.of([(None, CLOCK)]), "clock", [[]])
        _, *outcomes, (clock,) = self.runner.run([timing, *trials, timing])
        endings = [each[-1].error.type for each in outcomes if each[-1].error]
        stopped = sum(ending in ("timeout", "out-of-memory", "crash") for ending in endings)
        self.child_seconds += sum(clock.value.numbers) + stopped * STOP_SECONDS
        return outcomes

    def _spent(self) -> float:
        return time.thread_time() - self.started + self.child_seconds


def _counts(key: ExerciseKey) -> Iterator[int]:
    """The whole numbers and the lengths in the inputs, which bound an honest loop."""
    for case in key.cases:
        for argument in unpack(case):
            if isinstance(argument, int):
                yield argument
            elif hasattr(argument, "__len__"):
                yield len(argument)
