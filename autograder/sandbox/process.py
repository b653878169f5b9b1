"""Start children, and stop those that overrun.

This module does not import NumPy, so that a server can warm up while the grader still loads.
"""

from __future__ import annotations

import os
import select
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

from autograder.sandbox.usage import folder_size, usage

PACKAGE = Path(__file__).resolve().parent.parent
JOB, REPLIES = ".job", ".replies"
NEW_CHILD, SAME_CHILD, WAITING = b"n", b"s", b"waiting\n"  # see server.py

MOST_MEMORY = 2**30
MOST_FILE_BYTES = 32 * 2**20
MOST_SCRATCH_BYTES = 256 * 2**20
MOST_THREADS = 64
LONGEST_JOB = 30  # times the limit for one call
POLL_SECONDS = 0.02
MACHINE_FAILED = 74  # the exit status of a child that met a full or failing disk
KEPT_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "OPENBLAS_")


class SandboxFailure(Exception):
    """The machinery failed, which is no fault of the student's."""


class Sandbox:
    """Runs one job at a time, in a child process and an empty scratch folder."""

    def __init__(self, *hidden: Path) -> None:
        """`hidden` folders are kept from student code even if they lie among the libraries."""
        self.hidden = [str(folder.resolve()) for folder in hidden]
        self.libraries = ["numpy"]
        self.status = 0  # of the last child
        self.pid = 0  # of a child that is at work, or waits for another job
        self.owner: object = None  # of its last job
        self.forks = sys.platform == "linux" and os.environ.get("LINREG_START_METHOD") != "spawn"
        self.python: subprocess.Popen[bytes] | None = None
        self.scratch = Path(tempfile.mkdtemp(prefix="linreg-"))

    def __enter__(self) -> Sandbox:
        self._warm_up()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def allow(self, libraries: Iterable[str]) -> None:
        """Let children find these too, wherever this Python finds them."""
        if new := [name for name in libraries if name not in self.libraries]:
            self.libraries += new
            self.close()

    def _warm_up(self) -> None:
        if self.forks and not self.python:
            self.python = self._launch("serve")

    def close(self) -> None:
        if self.python:
            self.python.terminate()
            self.python.communicate()
            self.python, self.pid = None, 0
        with suppress(RecursionError):
            shutil.rmtree(self.scratch, ignore_errors=True)

    def run(
        self, job: bytes, files: Mapping[str, Path], seconds: float, owner: object
    ) -> tuple[bytes, str]:
        """The child's replies, and the mistake to report if they stop short.

        Jobs in a row with one `owner` may share a child, and so may see what the others left.
        """
        if owner is not self.owner:
            self.pid, self.owner = 0, owner
        try:
            # A child in which the last job did damage replies nothing, and a new one takes over.
            shared = self._run(job, files, seconds) if self.pid else None
            if shared and shared[0]:
                return shared
            self.pid = 0
            return self._run(job, files, seconds)
        except OSError as error:
            raise SandboxFailure(error.strerror or str(error)) from error

    def _run(self, job: bytes, files: Mapping[str, Path], seconds: float) -> tuple[bytes, str]:
        try:
            self._empty_scratch()
        except (OSError, RecursionError):  # the last child left something that will not go
            self.close()
            self.scratch = Path(tempfile.mkdtemp(prefix="linreg-"))
        self._warm_up()
        for name, path in files.items():
            shutil.copyfile(path, self.scratch / name)
        (self.scratch / JOB).write_bytes(job)
        # Opened first, so that the child cannot put a link to another file in its place.
        with (self.scratch / REPLIES).open("w+b", buffering=0) as replies:
            cpu = usage(self.pid).cpu_seconds if self.pid else 0
            self.pid = self._start_job()
            ending = self._watch(self.pid, cpu, replies, seconds)
            replies.seek(0)
            return replies.read(), ending

    def _empty_scratch(self) -> None:
        if self.python and self.forks and self.python.poll() is not None:
            raise ChildProcessError
        for path in self.scratch.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def _launch(self, entry: str) -> subprocess.Popen[bytes]:
        libraries = [path for path in sys.path if path.endswith("-packages")]
        libraries += [sysconfig.get_path("purelib")]
        for found in filter(None, map(find_spec, self.libraries)):
            places = found.submodule_search_locations or [found.origin or ""]
            libraries += [str(Path(place).parent) for place in places if Path(place).is_absolute()]
        folders = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "MPLCONFIGDIR")
        environment = {
            **{name: os.environ[name] for name in os.environ if name.startswith(KEPT_VARIABLES)},
            **dict.fromkeys(folders, str(self.scratch)),
            **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "PYTHONUTF8"), "1"),
            **dict.fromkeys(("PYTHONHASHSEED", "PYTHONBREAKPOINT"), "0"),
            "MPLBACKEND": "Agg",
            "LINREG_HIDDEN": os.pathsep.join(self.hidden),
        }
        # The folder around the package may be a whole course, so it leaves the path again.
        program = (
            "import sys; sys.path[:0] = sys.argv[1:2]; import autograder; "
            "sys.path[:] = sys.path[1:] + sys.argv[2:]; del sys.argv[1:]; "
            f"from autograder.sandbox.server import {entry}; {entry}()"
        )
        command = [sys.executable, "-S", "-P", "-c", program, str(PACKAGE.parent)]
        return subprocess.Popen(
            [*command, *dict.fromkeys(libraries)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=self.scratch,
            env=environment,
        )

    def _start_job(self) -> int:
        if not self.forks:
            if self.python:
                self.python.communicate()
            self.python = self._launch("serve_once")
            return self.python.pid
        assert self.python and self.python.stdin and self.python.stdout
        try:
            self.python.stdin.write(SAME_CHILD if self.pid else NEW_CHILD)
            return int(self.python.stdout.readline())
        except (OSError, ValueError) as error:
            raise SandboxFailure("the fork server has stopped") from error

    def _ended(self, timeout: float | None) -> bool:
        assert self.python and self.python.stdout
        if not self.forks:
            with suppress(subprocess.TimeoutExpired):
                self.python.wait(timeout)
            self.status, self.pid = self.python.returncode, 0
            return self.status is not None
        if not select.select([self.python.stdout], [], [], timeout)[0]:
            return False
        if not (status := self.python.stdout.readline()):
            raise SandboxFailure("the fork server has stopped")
        self.status, self.pid = (0, self.pid) if status == WAITING else (int(status), 0)
        return True

    def _watch(self, pid: int, cpu: float, replies: BinaryIO, seconds: float) -> str:
        """Count the time a child computes or sleeps, never the time it waits for a free core."""
        in_all = since_reply = 0.0
        size = 0
        while not self._ended(POLL_SECONDS):
            used, before = usage(pid), size
            size = os.fstat(replies.fileno()).st_size
            step = max(used.cpu_seconds - cpu, POLL_SECONDS * used.asleep)
            cpu, in_all = used.cpu_seconds, in_all + step
            since_reply = since_reply + step if 0 < size == before else 0
            if since_reply > seconds or in_all > seconds * LONGEST_JOB:
                replies.seek(max(size - 2**16, 0))
                if not replies.read().rstrip().endswith(b'["importing"]'):
                    return self._stop(pid, "timeout")
                if in_all > seconds * LONGEST_JOB:
                    raise SandboxFailure(self._stop(pid, "a library takes too long to load"))
            if used.memory > MOST_MEMORY or used.threads > MOST_THREADS:
                return self._stop(pid, "out-of-memory")
            if folder_size(self.scratch) > MOST_SCRATCH_BYTES:
                return self._stop(pid, "out-of-memory")
        if self.status == MACHINE_FAILED and os.fstat(replies.fileno()).st_size < MOST_FILE_BYTES:
            raise SandboxFailure(f"no space is left in {self.scratch.parent}")
        if self.status == -9:  # a machine out of memory sends this, and student code cannot
            raise SandboxFailure("the system ended its process")
        return "crash"

    def _stop(self, pid: int, ending: str) -> str:
        """Ask first, so that the child can say which line it was on."""
        for order, patience in (signal.SIGTERM, 0.5), (getattr(signal, "SIGKILL", 9), None):
            with suppress(ProcessLookupError):
                os.kill(pid, order)
            if self._ended(patience):
                break
        self.pid = 0
        return ending
