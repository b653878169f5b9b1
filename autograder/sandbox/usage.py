"""How much a child has used so far, as well as this system can tell."""

import importlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float = 0
    asleep: bool = True  # where nothing is known, all time that passes counts
    threads: int = 1
    memory: int = 0


def usage(pid: int) -> Usage:
    with suppress(OSError, IndexError, AttributeError):  # Wine has /proc, but no sysconf
        # proc(5) numbers these from 3: state 3, utime 14, stime 15, num_threads 20.
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        cpu = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return Usage(cpu, fields[0] not in (b"R", b"D"), int(fields[17]))
    with suppress(ImportError):  # instructors have psutil, and students need not
        psutil = importlib.import_module("psutil")
        with suppress(psutil.Error):
            # A virtual environment's python.exe is only a launcher.
            process = (psutil.Process(pid).children() or [psutil.Process(pid)])[0]
            asleep = os.name == "nt" or process.status() != psutil.STATUS_RUNNING
            cpu = sum(process.cpu_times()[:2])
            return Usage(cpu, asleep, process.num_threads(), process.memory_info().rss)
    return Usage()


def folder_size(folder: Path) -> int:
    """In bytes, with a block for each entry so that empty files count."""
    size = 0
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            with suppress(OSError):
                size += 4096 + Path(parent, name).lstat().st_size
    return size
