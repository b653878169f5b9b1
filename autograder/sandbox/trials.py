"""Try a student's functions on inputs. Whatever happens, every call gets an outcome."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.sandbox.call import Error, Outcome
from autograder.sandbox.process import Sandbox, SandboxFailure
from autograder.submission.blocks import Block
from autograder.submission.code import Code
from autograder.submission.files import Submission
from autograder.values import Json

MOST_SKIPPED = 3  # top-level statements that never end, before their exercise is given up


@dataclass(frozen=True)
class Trial:
    code: Code
    function: str
    calls: Sequence[Json]


@dataclass
class _Replies:
    outcomes: list[Outcome] = field(default_factory=list)
    loading: int | None = None
    stopped_at: tuple[str, int] = ("", 0)


@dataclass
class Runner:
    """Runs trials of one submission. An error's `file` comes back as a key of `blocks`."""

    sandbox: Sandbox
    submission: Submission
    seconds: float  # for one call
    enforced: Sequence[str] = ()
    blocks: dict[str, Block] = field(default_factory=dict)
    _numbers: dict[Block, int] = field(default_factory=dict)
    _skipped: set[Block] = field(default_factory=set)

    def run(self, trials: Sequence[Trial], seconds: float | None = None) -> list[list[Outcome]]:
        """One child runs them all. If it has to be stopped, another takes the trials after."""
        done: list[list[Outcome]] = []
        while waiting := trials[len(done) :]:
            replies, ending = self._run_child(waiting, seconds or self.seconds)
            outcomes = replies.outcomes
            for trial in waiting:
                own, outcomes = outcomes[: len(trial.calls)], outcomes[len(trial.calls) :]
                if not (missing := len(trial.calls) - len(own)):
                    done.append(own)
                    continue
                culprit = self.blocks.get(f"<block {replies.loading}>")
                if culprit and culprit not in self._skipped and len(self._skipped) < MOST_SKIPPED:
                    self._skipped.add(culprit)
                else:
                    done.append(
                        own + [Outcome(error=Error(ending, "", *replies.stopped_at))] * missing
                    )
                break
        return done

    def _run_child(self, trials: Sequence[Trial], seconds: float) -> tuple[_Replies, str]:
        needed = [
            [block for block in trial.code.needed(trial.function) if block not in self._skipped]
            for trial in trials
        ]
        # Only this job's blocks travel: another's may be a solution, lent for follow-through.
        used = {block: self._number(block) for blocks in needed for block in blocks}
        job = {
            "blocks": {used[block]: [block.text, sorted(block.binds)] for block in used},
            "trials": [
                {"blocks": [used[b] for b in blocks], "function": t.function, "calls": t.calls}
                for t, blocks in zip(trials, needed, strict=True)
            ],
        }
        files = self.submission.beside(used)
        content, ending = self.sandbox.run(json.dumps(job).encode(), files, seconds)
        return self._read(content), ending

    def _number(self, block: Block) -> int:
        number = self._numbers.setdefault(block, len(self._numbers))
        self.blocks[f"<block {number}>"] = block
        return number

    def _read(self, content: bytes) -> _Replies:
        """As far as the replies make sense: student code can write to them too."""
        replies, confined = _Replies(), False
        try:
            for line in filter(None, content.split(b"\n")):
                match json.loads(line):
                    case ["enforced", list(names)] if not confined:
                        self.enforced, confined = (
                            self.enforced or [ascii(n)[1:-1] for n in names],
                            True,
                        )
                    case ["loading", int() | None as number]:
                        replies.loading = number
                    case ["outcome", outcome]:
                        replies.outcomes.append(Outcome.from_json(outcome))
                    case ["stopped", str(file), int(number)]:
                        replies = replace(replies, stopped_at=(file, number))
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            pass
        if not confined:
            raise SandboxFailure("the child process did not start")
        return replies
