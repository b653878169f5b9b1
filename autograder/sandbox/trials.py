"""Try a student's functions on inputs. Whatever happens, every call gets an outcome."""

import json
import math
import pickle
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from autograder.sandbox.call import BLOCK, Error, Outcome
from autograder.sandbox.process import Sandbox, SandboxFailure
from autograder.submission.beside import Beside
from autograder.submission.blocks import Block
from autograder.submission.code import Program
from autograder.submission.files import Submission
from autograder.values import Json

MOST_SKIPPED = 8  # top-level statements that never end, before their exercise is given up
EDIT_SECONDS = 1.0  # for a call of an edited program, whose loops are limited anyway
MOST_STOPS = 2  # edits that hang or crash a child, before the rest are given up


@dataclass(frozen=True)
class Trial:
    program: Program
    calls: Sequence[Json]
    instruments: Sequence[str] = ()  # "trace" or "lenient": see instruments.py
    # If there are any, the calls are made once for each, with that block's text replaced.
    edits: Sequence[tuple[Block, str]] = ()
    traced: Sequence[Block] = ()  # whose values are recorded, with the instrument "trace"

    @property
    def size(self) -> int:
        return len(self.calls) * (len(self.edits) or 1)


@dataclass
class _Replies:
    outcomes: list[Outcome] = field(default_factory=list)
    loading: int | None = None
    stopped: Outcome = field(default_factory=Outcome)


class Runner:
    """Runs trials of one submission."""

    def __init__(
        self, sandbox: Sandbox, submission: Submission, seconds: float, libraries: Sequence[str]
    ) -> None:
        self.sandbox, self.seconds, self.libraries = sandbox, seconds, libraries
        sandbox.allow(libraries)
        self.enforced: Sequence[str] = ()
        self.blocks: dict[str, Block] = {}  # by a frame's `file`; a module's are left out
        self.turns = 0  # that the loops of edited programs have made
        self.stops = 0  # edited programs that hung or crashed
        self._beside = Beside(submission)
        self._numbers: dict[Block, int] = {}
        self._skipped: set[int] = set()
        self._owner, self._has_edited = object(), False

    def start_afresh(self) -> None:
        """The next trials get a new child, which has seen nothing of those before."""
        self._owner, self._has_edited = object(), False

    def run(self, trials: Sequence[Trial]) -> list[list[Outcome]]:
        """One child runs them all. If it has to be stopped, another takes the trials after."""
        done: list[list[Outcome]] = []
        while waiting := trials[len(done) :]:
            replies, ending = self._run_child(waiting)
            outcomes = replies.outcomes
            for trial in waiting:
                own, outcomes = outcomes[: trial.size], outcomes[trial.size :]
                if len(own) == trial.size:
                    done.append(own)
                    continue
                self.start_afresh()
                culprit = replies.loading
                if culprit not in (None, *self._skipped) and len(self._skipped) < MOST_SKIPPED:
                    self._skipped.add(culprit or 0)
                else:
                    frames = replies.stopped.error.frames if replies.stopped.error else ()
                    stopped = replace(replies.stopped, error=Error(ending, "", frames))
                    done.append(own + [stopped] * (trial.size - len(own)))
                break
        return done

    def try_edits(self, trial: Trial) -> list[list[Outcome]]:
        """Each edit's outcomes."""
        count, done = len(trial.calls), list[list[Outcome]]()
        while (edits := trial.edits[len(done) :]) and self.stops < MOST_STOPS:
            (outcomes,) = self.run([replace(trial, edits=edits)])
            for start in range(0, len(outcomes), count):
                done.append(outcomes[start : start + count])
                if (error := done[-1][-1].error) and error.type != "raised":
                    self.stops += 1
                    break
        return done + [[Outcome(error=Error("crash"))] * count] * (len(trial.edits) - len(done))

    def _run_child(self, trials: Sequence[Trial]) -> tuple[_Replies, str]:
        # Only this job's blocks travel: another's may be a solution, lent for follow-through.
        blocks: dict[int, Json] = {}

        def numbered(run: Sequence[Block]) -> list[int]:
            numbers = [self._numbers.setdefault(block, len(self._numbers)) for block in run]
            blocks.update((n, [b.text, sorted(b.binds)]) for n, b in zip(numbers, run, strict=True))
            return [number for number in numbers if number not in self._skipped]

        def packed(trial: Trial) -> Json:
            program, edited = trial.program, {block for block, _ in trial.edits}
            modules = self._beside.modules_for(program.blocks)
            # After an edit, these are run again: what they hold may depend on it, or have changed.
            volatile = [
                b for b in program.blocks if b in edited or b.kind in ("constant", "variable")
            ]
            fields = {
                "function": program.function,
                "blocks": numbered(program.blocks),
                "modules": {name: numbered(run) for name, run in modules.items()},
                "called": _called(program),
                "calls": trial.calls,
                "instruments": trial.instruments,
                "traced": [f"{BLOCK}{self._numbers[block]}>" for block in trial.traced],
                "edits": [(self._numbers[block], text) for block, text in trial.edits],
            }
            self.blocks |= {f"{BLOCK}{self._numbers[block]}>": block for block in program.blocks}
            if trial.edits:
                turns = list(map(_most_turns, trial.calls))
                fields |= {"volatile": numbered(volatile), "turns": turns}
            return fields

        job = {"trials": list(map(packed, trials)), "blocks": blocks, "libraries": self.libraries}
        seconds = EDIT_SECONDS if len(trials[0].edits) > 1 else self.seconds
        if self._has_edited and not trials[0].edits:  # what these give is shown, and no edit may be
            self.start_afresh()
        self._has_edited = bool(trials[0].edits)
        files = self._beside.files
        content, ending = self.sandbox.run(pickle.dumps(job), files, seconds, self._owner)
        return self._read(content), ending

    def _read(self, content: bytes) -> _Replies:
        """As far as the replies make sense: student code can write to them too."""
        replies, confined = _Replies(), False
        known: dict[bytes, Outcome] = {}  # most edits give the same few outcomes
        try:
            for line in filter(None, content.split(b"\n")):
                if line in known:
                    replies.outcomes.append(known[line])
                    continue
                match json.loads(line):
                    case ["enforced", list(names)] if not confined:
                        confined = True
                        self.enforced = self.enforced or [ascii(name)[1:-1] for name in names]
                    case ["loading", int() | None as number]:
                        replies.loading = number
                    case ["outcome", outcome]:
                        replies.outcomes.append(known.setdefault(line, Outcome.from_json(outcome)))
                    case ["turns", int(turns)]:
                        self.turns += abs(turns)
                    case ["stopped", outcome]:
                        replies.stopped = Outcome.from_json(outcome)
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            pass
        if not confined:
            raise SandboxFailure("the child process did not start")
        return replies


def _called(program: Program) -> list[str]:
    """Of the names that its assignments bind, those that it also calls."""
    assigned = (b.binds for b in program.blocks if b.kind in ("constant", "variable"))
    if not (names := set(chain.from_iterable(assigned))):
        return []
    calls = (re.findall(r"(?<![\w.])(\w+)\(", block.text) for block in program.blocks)
    return sorted(names.intersection([program.function, *chain.from_iterable(calls)]))


def _most_turns(arguments: Json) -> int:
    """For honest loops: over the numbers, over the rows again, and for each count of steps."""
    numbers = str(arguments).count(",") + 1
    counts = (max(argument, 1) for argument in arguments if isinstance(argument, int))
    return 50 + numbers * (3 + numbers // 3) * math.prod(counts)
