"""Mark one submission inside Gradescope's container. `run_autograder` starts this.

The results go to standard output, and a log that only staff see to standard error.
"""

from __future__ import annotations

import json
import os
import resource
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from autograder.instructor.attempt import mark_folder
from autograder.key import load_key
from autograder.platforms.gradescope.results import results, wording_for
from autograder.sandbox.process import PACKAGE, Sandbox
from autograder.selfcheck.built_homework import KEY_SUFFIX, homeworks_in
from autograder.selfcheck.terminal import report

# By default Gradescope ends a container at 768 MB or after 10 minutes, and gives a bare 0.
MOST_MEMORY = 512 * 2**20
MOST_SECONDS = 9 * 60
NOBODY = 65534


class SmallSandbox(Sandbox):
    def _launch(self, entry: str) -> subprocess.Popen[bytes]:
        server = super()._launch(entry)
        # A child of root's may raise the first limit to the usual one. It leaves the second alone.
        for limit in resource.RLIMIT_AS, resource.RLIMIT_DATA:
            resource.prlimit(server.pid, limit, (MOST_MEMORY, MOST_MEMORY))
        return server


def main(submission: Path) -> None:
    signal.alarm(MOST_SECONDS)
    source = PACKAGE.parent
    (homework,) = homeworks_in(source / "assignment").values()
    private = load_key(source / "private" / f"{homework.name}{KEY_SUFFIX}")
    wording = wording_for(homework)
    also = ["memory", "unprivileged-user"] if _leave_root(source, submission) else ["memory"]
    with SmallSandbox() as sandbox:
        # In this order, nothing that the private run leaves behind can reach the public one.
        checked = mark_folder(submission, homework.key, sandbox, homework.folder)
        graded = mark_folder(submission, private, sandbox, homework.folder)
    enforced = list(dict.fromkeys([*graded.result.enforced, *also]))
    graded = replace(graded, result=replace(graded.result, enforced=enforced))
    print(report(graded.result, homework.wording("en"), None), file=sys.stderr)
    print(f"Confined by: {', '.join(enforced)}", file=sys.stderr)
    print(json.dumps(results(graded, checked.result, homework.key, wording), indent=1))


def _leave_root(*needed: Path) -> bool:
    """Become a user who can open neither key nor results, as the host may have no Landlock.

    Linux also closes the memory of a process that has changed its user, so the key is safe here.
    """
    trial = "import os, sys, numpy; [*map(os.listdir, sys.argv[1:])]"
    try:
        subprocess.run(
            [sys.executable, "-c", trial, *needed],
            user=NOBODY,
            group=NOBODY,
            extra_groups=[],
            capture_output=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError):  # not root, or a Python that only root may use
        return False
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    return True


if __name__ == "__main__":
    main(Path(sys.argv[1]))
