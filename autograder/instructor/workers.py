"""Mark folders in this process, or in others, so that a large class can use every core.

multiprocessing would import the caller's main module again, and a fork is not safe in a Jupyter
server. So a worker is a plain subprocess, which ends when its input does.
"""

import gc
import pickle
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.instructor.attempt import Attempt, mark_folder
from autograder.key import Key
from autograder.marking.marker import unmarked
from autograder.sandbox.process import PACKAGE, Sandbox
from autograder.wording import phrase

START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


@dataclass(frozen=True)
class Scheme:
    """What every folder of a class is marked by."""

    course: Path
    key: Key
    data: Path
    lesson: frozenset[str]


class Worker:
    def __init__(self, scheme: Scheme) -> None:
        self.scheme, self.sandbox = scheme, Sandbox(scheme.course)

    def mark(self, folder: Path) -> Attempt:
        scheme = self.scheme
        return mark_folder(folder, scheme.key, self.sandbox, scheme.data, scheme.lesson)

    def close(self) -> None:
        self.sandbox.close()


class SeparateWorker:
    """A Worker in a process of its own, which is started when it is first needed."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self.process: subprocess.Popen[bytes] | None = None

    def mark(self, folder: Path) -> Attempt:
        try:
            messages = [folder] if self.process else [self.scheme, folder]
            self.process = self.process or subprocess.Popen(
                [sys.executable, "-c", START, *map(str, [*sys.path, PACKAGE.parent])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the command, which then closes this
            )
            assert self.process.stdin and self.process.stdout
            self.process.stdin.writelines(map(pickle.dumps, messages))
            self.process.stdin.flush()
            attempt: Attempt = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            problem = phrase("problem.grader", reason="its process ended")
            return Attempt(unmarked(self.scheme.key, problem))
        return attempt

    def close(self) -> None:
        if self.process:
            self.process.communicate()
            self.process = None


def serve() -> None:
    incoming, outgoing = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    gc.set_threshold(100_000)  # syntax trees are many small objects, with few cycles to find
    with suppress(EOFError, BrokenPipeError), closing(Worker(pickle.load(incoming))) as worker:
        while True:
            pickle.dump(worker.mark(pickle.load(incoming)), outgoing)
            outgoing.flush()
