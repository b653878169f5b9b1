"""Mark folders in this process, or in others, so that a large class can use every core.

multiprocessing would import the caller's main module again, and a fork is not safe in a Jupyter
server. So a worker is a plain subprocess, which ends when its input does.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.instructor.attempt import Attempt, mark_folder
from autograder.key import Key
from autograder.marking.marker import unmarked
from autograder.sandbox.process import PACKAGE, Sandbox
from autograder.selfcheck.built_homework import enclosing_course
from autograder.wording import phrase

START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve()"
LARGE_CLASS = 64  # below this, starting more processes costs more time than it saves
MOST_EARLY = 4  # workers that are started before the size of the class is known
_early: dict[Path, list[subprocess.Popen[bytes]]] = {}  # by course


@dataclass(frozen=True)
class Scheme:
    """What every folder of a class is marked by."""

    course: Path
    key: Key
    data: Path
    lesson: frozenset[str]


class Worker:
    def __init__(self, scheme: Scheme, sandbox: Sandbox) -> None:
        self.scheme, self.sandbox = scheme, sandbox

    def mark(self, folder: Path) -> Attempt:
        scheme = self.scheme
        return mark_folder(folder, scheme.key, self.sandbox, scheme.data, scheme.lesson)

    def close(self) -> None:
        self.sandbox.close()


class SeparateWorker:
    """A Worker in a process of its own, which is taken when it is first needed."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self.process: subprocess.Popen[bytes] | None = None

    def mark(self, folder: Path) -> Attempt:
        try:
            messages = [folder] if self.process else [self.scheme, folder]
            self.process = self.process or _take_process(self.scheme.course)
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


def workers_for(scheme: Scheme, students: int, jobs: int | None) -> list[Worker | SeparateWorker]:
    """By default, one for each core."""
    count = max(min(jobs or _cores(), students), 1)
    if _early.get(scheme.course) or (count > 1 and students >= LARGE_CLASS):
        return [SeparateWorker(scheme) for _ in range(count)]
    return [Worker(scheme, Sandbox(scheme.course)) for _ in range(count)]


@contextmanager
def head_start(jobs: int | None) -> Iterator[None]:
    """Let workers load on the spare cores, during the second that it takes to load nbgrader."""
    course, count = enclosing_course(Path.cwd()), min(jobs or _cores(), MOST_EARLY)
    if course and count > 1 and "nbgrader" not in sys.modules:
        _early[course] = [_start_process(course) for _ in range(count)]
    try:
        yield
    finally:
        for unused in _early.pop(course, []) if course else []:
            unused.communicate()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _take_process(course: Path) -> subprocess.Popen[bytes]:
    with suppress(KeyError, IndexError):
        return _early[course].pop()
    return _start_process(course)


def _start_process(course: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-c", START, *map(str, [course, *sys.path, PACKAGE.parent])],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is for the command, which then closes this
    )


def serve() -> None:
    incoming, outgoing = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    gc.set_threshold(100_000)  # syntax trees are many small objects, with few cycles to find
    with suppress(EOFError, BrokenPipeError), Sandbox(Path(sys.argv[1])) as sandbox:
        worker = Worker(pickle.load(incoming), sandbox)
        while True:
            pickle.dump(worker.mark(pickle.load(incoming)), outgoing)
            outgoing.flush()
    os._exit(0)  # the command waits for this, and there is nothing left to tidy
