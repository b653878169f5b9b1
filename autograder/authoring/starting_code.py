"""The code with which a handout starts: in its notebook, in its script, and under pytest.

All of it must parse on old Pythons, so that it can say that they are too old.
"""

import json
from collections.abc import Iterable

from autograder.selfcheck.built_homework import KEY_SUFFIX, TEXT_SUFFIX
from autograder.wording import Wording

# The handout's words are in one of the files that may be missing, so this one is spelt out.
PREFLIGHT = """\
try:
    from autograder.selfcheck.preflight import stop_unless_ready

    stop_unless_ready({text_file}, {libraries})
except (ImportError, OSError, ValueError):
    raise SystemExit(
        {missing}
    ) from None
"""
NOTEBOOK = '''\
import importlib
import sys
import zipfile
from pathlib import Path


def unpack_handout(upload):
    """Even from a zip with a folder around it, but never a blank copy of your work."""
    with zipfile.ZipFile(upload) as archive:
        members = {{m.filename.replace("\\\\", "/"): m for m in archive.infolist()}}
        keys = [name for name in members if Path(name).name == "{key}"]
        folder = min(keys, key=len, default="")[: -len("{key}")]
        for name, member in members.items():
            member.filename = name[len(folder) :]
            blank = member.filename in ("{name}.ipynb", "{name}.py")
            if keys and name.startswith(folder) and not (blank or Path(member.filename).exists()):
                archive.extract(member)
    importlib.invalidate_caches()


if "google.colab" in sys.modules and not Path("{key}").exists():
    from google.colab import files

    print({upload})
    for upload in filter(zipfile.is_zipfile, files.upload()):
        unpack_handout(upload)
    if Path("{key}").exists():
        print(
            {unpacked}
        )

'''
SCRIPT = """\
import os
from pathlib import Path

os.chdir(Path(__file__).parent)

"""
CHECK = "from autograder.notebook import check"
CONFTEST = '''\
"""Connects pytest to the checker."""

from pathlib import Path

import pytest

{preflight}
from autograder.pytest_plugin import *  # noqa: F403


def pytest_exception_interact(call):
    if call.when == "setup":
        words = {failed}
        pytest.exit(words.format(error=call.excinfo.exconly()))
'''
TESTS = """\
from pathlib import Path

import pytest


def setup_module():
    if not Path(__file__).with_name("conftest.py").exists():
        pytest.exit(
            {missing}
        )
"""
MAIN = '''\
"""`python -m autograder check` checks your work."""

from pathlib import Path

{preflight}
from autograder.selfcheck.command import main

raise SystemExit(main())
'''


def setup_cell(name: str, own_code: str, wording: Wording, *, script: bool) -> str:
    """The lesson's first code cell, around its author's part of it."""
    upload, unpacked = (_quoted(wording(id)) for id in ("lesson.upload", "weaving.unpacked"))
    notebook = NOTEBOOK.format(name=name, key=name + KEY_SUFFIX, upload=upload, unpacked=unpacked)
    start = SCRIPT if script else notebook
    start += _preflight(name, 'Path("{}")', ["numpy", "matplotlib"], wording)
    numpy = "" if "import numpy as np" in own_code.splitlines() else "import numpy as np\n"
    return f"# {wording('weaving.setup')}\n{start}\n{numpy}{own_code}\n{CHECK}"


def conftest(name: str, wording: Wording) -> str:
    preflight = _preflight(name, 'Path(__file__).with_name("{}")', ["numpy", "pytest"], wording)
    return CONFTEST.format(preflight=preflight, failed=_quoted(wording("preflight.failed")))


def tests(exercises: Iterable[str], wording: Wording) -> str:
    start = TESTS.format(missing=_quoted(wording("preflight.files", files="conftest.py")))
    return "\n\n".join([start, *(f'def test_{e}(check):\n    check("{e}")\n' for e in exercises)])


def main_module(name: str, wording: Wording) -> str:
    place = 'Path(__file__).parents[1] / "{}"'
    return MAIN.format(preflight=_preflight(name, place, ["numpy"], wording))


def _preflight(name: str, place: str, libraries: Iterable[str], wording: Wording) -> str:
    files = f"{name}{TEXT_SUFFIX} / autograder/selfcheck/preflight.py"
    return PREFLIGHT.format(
        text_file=place.format(name + TEXT_SUFFIX),
        libraries=", ".join(map(_quoted, libraries)),
        missing=_quoted(wording("preflight.files", files=files)),
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
