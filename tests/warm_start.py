"""Run `python -m MODULE` in a fork of a Python that has loaded nbgrader already.

The tests run nbgrader's commands dozens of times, and most of each run would be that import. The
fork has loaded nothing of the kit, so a course's configuration is read as it is in a new Python.
"""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

CONTEXT = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
CONTEXT.set_forkserver_preload(["nbgrader", __name__])


def run_warm(module, arguments, cwd, env=None):
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        what = module, arguments, cwd, dict(env or os.environ), outputs
        process = CONTEXT.Process(target=_as_main, args=what)
        process.start()
        process.join()
        printed = (path.read_text("utf-8", "replace") for path in outputs)
        return subprocess.CompletedProcess([module, *arguments], process.exitcode, *printed)


def _as_main(module, arguments, cwd, env, outputs):
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.path.insert(0, str(cwd))
    sys.argv[1:] = arguments
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()
