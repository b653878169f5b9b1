"""What student code may touch: Python's libraries to read, and its scratch folder.

Resource limits and an audit hook work wherever Python does. They stop accidents and casual
prying. Only Linux's own confinement stops a determined student.
"""

import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.sandbox.process import MOST_FILE_BYTES, MOST_MEMORY, PACKAGE

if sys.platform != "win32":
    import resource

SYSTEM_LIBRARIES = ("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64")
SYSTEM_FILES = ("/etc/ld.so.cache", "/dev/urandom", "/usr/share/zoneinfo", os.devnull)
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# Names from the table of audit events in Python's manual.
LISTING = {"os.listdir", "os.scandir"}
CHANGING = {
    *("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.link", "os.symlink", "os.truncate"),
    *("os.chmod", "os.chown", "os.utime", "sqlite3.connect"),
}
REFUSED = {
    *("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname", "subprocess.Popen"),
    *("os.system", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"),
    *("os.startfile", "_winapi.CreateProcess", "_winapi.CreateFile", "_winapi.OpenProcess"),
    *("os.kill", "os.killpg", "resource.setrlimit", "resource.prlimit"),
}


class Guard:
    """Prepared once in the server, and applied in each child."""

    def __init__(self, scratch: Path, hidden: Iterable[Path]) -> None:
        self.scratch = scratch.resolve()
        places = [*sys.path, *SYSTEM_LIBRARIES, f"{sys.base_prefix}/lib"]
        self.libraries = {Path(place).resolve() for place in places if Path(place).exists()}
        self.libraries |= {Path(place) for place in SYSTEM_FILES if Path(place).exists()}
        # An installed kit carries the solutions, whichever Python it is installed for.
        patterns = ("autograder", "*-packages/autograder", "python*/*-packages/autograder")
        self.hidden = {PACKAGE, PACKAGE.parent / "solutions", *hidden} | {
            copy for place in self.libraries for pattern in patterns for copy in place.glob(pattern)
        }
        self.linux: Any = None
        with suppress(ImportError):  # not Linux, or a student's machine without its libraries
            layer = importlib.import_module("autograder.sandbox.linux")
            self.linux = layer.LinuxConfinement(map(Path, sys.path), self._readable(), self.scratch)

    def _readable(self) -> Iterator[Path]:
        """The libraries, cut into pieces so that no piece contains a hidden folder."""
        around = {parent for folder in self.hidden for parent in folder.parents}
        waiting = list(self.libraries)
        while waiting:
            place = waiting.pop()
            if place in self.hidden:
                continue
            if place in around:
                waiting += (inner for inner in place.iterdir() if not inner.is_symlink())
            else:
                yield place

    def confine(self, on_import: Callable[[], object]) -> list[str]:
        """Confine this process for good, and say what is enforced."""
        enforced = ["process", "time", *_set_limits()]
        by_linux = self.linux.confine() if self.linux else []
        refused = REFUSED if by_linux else REFUSED | {"ctypes.dlsym"}

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "import":
                on_import()
            elif event == "open":
                self._allow(arguments[0], writing=bool(arguments[2] & WRITING))
            elif event in LISTING:
                self._allow(arguments[0], writing=False)
            elif event in CHANGING:
                for path in arguments[:2]:
                    self._allow(path, writing=True)
            elif event in refused:
                raise PermissionError(f"{event} is not allowed in graded code")

        sys.addaudithook(hook)
        return [*enforced, "python-guard", *by_linux]

    def _allow(self, name: object, *, writing: bool) -> None:
        if not isinstance(name, str | bytes | os.PathLike) or name == os.devnull:
            return
        path = Path(os.fsdecode(name)).resolve()
        lineage = [path, *path.parents]
        # The nearest decides, since a course may lie among the libraries or hold them.
        nearest = next((p for p in lineage if p in self.hidden or p in self.libraries), None)
        if self.scratch not in lineage and (writing or nearest not in self.libraries - self.hidden):
            raise PermissionError(f"graded code may not use the file {os.fsdecode(name)}")


def _set_limits() -> Iterator[str]:
    if sys.platform == "win32":
        return
    limits = {
        "memory": (resource.RLIMIT_AS, MOST_MEMORY),
        "file-size": (resource.RLIMIT_FSIZE, MOST_FILE_BYTES),
        "open-files": (resource.RLIMIT_NOFILE, 64),
        "no-core-dumps": (resource.RLIMIT_CORE, 0),
    }
    for name, (limit, most) in limits.items():
        with suppress(ValueError, OSError):  # macOS refuses a limit on memory
            resource.setrlimit(limit, (most, most))
            yield name
