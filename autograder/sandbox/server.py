"""A warm Python that forks the children.

It starts with an empty environment and reads neither key nor submission, so a child inherits
nothing worth finding. A byte on standard input starts a job, in a new child or in the same one. It
answers with the child's process id, and later with WAITING or the child's exit status.
"""

import gc
import importlib
import os
import shutil
import signal
import sys
import threading
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

import numpy as np

from autograder.sandbox.call import ARRAY_AS_NUMBER, describe
from autograder.sandbox.child import run_jobs
from autograder.sandbox.guard import Guard
from autograder.sandbox.instruments import common_numpy_names, compiled
from autograder.sandbox.libraries import fill_in_missing_names
from autograder.sandbox.process import SAME_CHILD, WAITING
from autograder.submission.syntax import without_comments
from autograder.values import value_of


def _prepare() -> Guard:
    """Load now what a child may use but not read."""
    importlib.import_module("autograder.lesson")  # for the student's sake: nothing here calls it
    common_numpy_names()
    fill_in_missing_names()
    sys.dont_write_bytecode = True
    hidden = filter(None, os.environ.pop("LINREG_HIDDEN", "").split(os.pathsep))
    return Guard(Path.cwd(), map(Path, hidden))


def _warm_up() -> None:
    """Do once what would be slow the first time in every child."""
    compiled(without_comments("import math"), "", ())
    describe(ValueError())
    table = np.arange(6.0).reshape(3, 2)
    with warnings.catch_warnings(action="ignore"):
        warnings.filterwarnings("error", ARRAY_AS_NUMBER)
        value_of(((table - table.mean(axis=0)) / table.std(axis=0), np.sum(table.T @ table**2)))


def serve() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the grader's to handle
    scratch, grader, child = Path.cwd(), os.getppid(), 0
    guard = _prepare()

    def leave(*_: object) -> NoReturn:
        if child:
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    signal.signal(signal.SIGTERM, leave)
    signal.signal(signal.SIGHUP, leave)
    signal.signal(signal.SIGALRM, lambda *_: os.getppid() == grader or leave())
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
    _warm_up()
    gc.freeze()  # so that a child's collector does not copy the server's pages
    with suppress(BrokenPipeError):
        order = os.read(0, 1)
        while order:
            (wait, wake), (hear, ring) = os.pipe(), os.pipe()
            if not (child := os.fork()):
                _silence(0, 1, 2, wake, hear)
                run_jobs(guard, has_next=partial(_ring_and_wait, ring, wait))
            os.close(ring)
            order = _attend(child, wake, hear)
            child = 0
            for end in wait, wake, hear:
                os.close(end)
    leave()


def _ring_and_wait(ring: int, wait: int) -> bool:
    os.write(ring, b"\n")
    return bool(os.read(wait, 1))


def _attend(child: int, wake: int, hear: int) -> bytes:
    """Pass on this child's jobs until it has ended. Returns the order that comes after them."""
    os.write(1, b"%d\n" % child)
    while os.read(hear, 1):
        os.kill(child, signal.SIGSTOP)  # nobody watches it between jobs
        os.write(1, WAITING)
        if (order := os.read(0, 1)) != SAME_CHILD:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            return order
        os.write(wake, b"\n")
        os.kill(child, signal.SIGCONT)
        os.write(1, b"%d\n" % child)
    os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    return os.read(0, 1)


def serve_once() -> NoReturn:
    """Where there is no safe fork, a fresh Python is the child."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    grader = os.dup(sys.stdin.fileno())
    _silence(0, 1, 2)

    def leave_with_grader() -> None:
        os.read(grader, 1)
        os._exit(1)

    run_jobs(
        _prepare(), once_confined=threading.Thread(target=leave_with_grader, daemon=True).start
    )


def _silence(*descriptors: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
