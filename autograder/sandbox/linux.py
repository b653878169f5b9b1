"""Linux's own confinement, which needs no root: Landlock for files, seccomp for the rest."""

import ctypes
import errno
import fcntl
import signal
import tempfile
import termios
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from landlockpy import AccessFS, Ruleset, Scope

SCRATCH_ACCESS = (
    AccessFS.READ_FILE
    | AccessFS.READ_DIR
    | AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
)
# All that computing, importing and scratch files need. Sockets, new processes, signals to others
# and chmod (which Landlock does not cover) are absent, and so is whatever Linux adds next.
SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek open openat close dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    ftruncate fsync fdatasync sendfile umask mmap munmap mremap mprotect madvise brk mbind
    futex set_robust_list rseq sched_yield sched_getaffinity rt_sigaction rt_sigprocmask
    rt_sigreturn sigaltstack restart_syscall clock_gettime clock_getres clock_nanosleep nanosleep
    gettimeofday time times select pselect6 poll ppoll pause getrandom getpid gettid getppid
    getuid geteuid getgid getegid uname sysinfo getrusage getrlimit exit exit_group
"""
CLONE_THREAD = 0x10000
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 1, 22, 38, 2
CAPABILITY_VERSION = 0x20080522


class _Program(ctypes.Structure):
    """Linux's `sock_fprog`: a filter's instructions, of 8 bytes each."""

    _fields_ = ("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)


class LinuxConfinement:
    def __init__(self, listable: Iterable[Path], readable: Iterable[Path], scratch: Path) -> None:
        libc = ctypes.CDLL(None)
        self.prctl, self.capset = libc.prctl, libc.capset
        self.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
        self.no_capabilities = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        self.ruleset: Ruleset | None = None
        self.filter: _Program | None = None
        with suppress(OSError):  # Linux before 5.13, or Landlock switched off
            self.ruleset = _ruleset(listable, readable, scratch)
        with suppress(ImportError, RuntimeError, OSError):  # no libseccomp on this system
            self.filter = _filter()

    def confine(self) -> list[str]:
        self.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        # Where the grader is root, the student's code must not be.
        self.capset(*self.no_capabilities)
        enforced = []
        if self.ruleset:
            self.ruleset.restrict()
            self.ruleset.close()  # or the child could add rules for the children after it
            enforced.append(f"landlock-{self.ruleset.abi_version}")
        if self.filter:
            self.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
            address = ctypes.addressof(self.filter)
            if self.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, address, 0, 0) == 0:
                enforced.append("seccomp")
        return enforced


def _ruleset(listable: Iterable[Path], readable: Iterable[Path], scratch: Path) -> Ruleset:
    ruleset = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    for folder in filter(Path.is_dir, listable):
        ruleset.allow_path(folder, AccessFS.READ_DIR)
    for place in readable:
        with suppress(PermissionError, FileNotFoundError):
            ruleset.allow_path(place, AccessFS.READ_FILE)
    ruleset.allow_path("/dev/null", AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
    ruleset.allow_path(scratch, SCRATCH_ACCESS)
    return ruleset


def _filter() -> _Program:
    """Compiled here, once: libseccomp's own `load` would compile it again in every child."""
    import pyseccomp
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    calls = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    for name in SYSTEM_CALLS.split():
        with suppress(OSError):  # newer than this libseccomp
            calls.add_rule(ALLOW, name)
    # Threads are allowed. A filter cannot read clone3's flags, so libc is told to use clone.
    calls.add_rule(ERRNO(errno.ENOSYS), "clone3")
    calls.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    calls.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))
    for command in fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC:
        calls.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in termios.TCGETS, termios.FIOCLEX, termios.TIOCGWINSZ:
        calls.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    with tempfile.TemporaryFile() as file:
        calls.export_bpf(file)
        file.seek(0)
        instructions = file.read()
    return _Program(len(instructions) // 8, instructions)
