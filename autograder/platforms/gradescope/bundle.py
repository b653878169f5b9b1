"""`linreg gradescope`: pack the engine and one assignment's keys as an autograder."""

import io
import json
import stat
import sys
import zipfile
from collections.abc import Sequence
from importlib.metadata import packages_distributions
from pathlib import Path

from autograder.authoring.build import private_key_path
from autograder.authoring.disk import write_whole
from autograder.authoring.handout import Files, engine_files
from autograder.instructor.course import Course
from autograder.platforms.gradescope.results import FILES, not_marked, wording_for
from autograder.sandbox.process import PACKAGE
from autograder.selfcheck.built_homework import KEY_SUFFIX, TEXT_SUFFIX
from autograder.wording import Phrase, Refusal

SCRIPTS = ("setup.sh", "run_autograder")
BEYOND_THE_HANDOUT = (
    "instructor/__init__.py",
    "instructor/attempt.py",
    "platforms/__init__.py",
    "platforms/gradescope/*.py",
    "platforms/gradescope/*.toml",
)


def write_autograder(course: Course, assignment: str, out: Path) -> None:
    """The caller has made the assignment ready."""
    _refuse_unsafe_place(course, out)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in _files(course, assignment).items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the modes of a zip made on Windows are ignored
            entry.external_attr = (stat.S_IFREG | (0o755 if name in SCRIPTS else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_whole(out, packed.getvalue())
    out.chmod(0o600)


def _files(course: Course, name: str) -> Files:
    homework = course.homework(name)
    engine = [*engine_files(), *(p for each in BEYOND_THE_HANDOUT for p in PACKAGE.glob(each))]
    # Picked by name, because the solved notebook is in this folder too.
    patterns = name + KEY_SUFFIX, name + TEXT_SUFFIX, f"{name}.py", f"{name}_pictures.py", "*.csv"
    public = [path for pattern in patterns for path in homework.folder.glob(pattern)]
    unfinished = not_marked(Phrase("gradescope.unfinished"), wording_for(homework))
    return {
        # Read as text, so that a checkout with CRLF line ends still gives scripts that run.
        **{f: (FILES / f).read_text("utf-8").encode() for f in SCRIPTS},
        **_requirements(course.private_key(name).libraries),
        **{path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in engine},
        **{f"assignment/{path.name}": path.read_bytes() for path in public},
        f"private/{name}{KEY_SUFFIX}": private_key_path(course.root, name).read_bytes(),
        "unfinished.json": json.dumps(unfinished).encode(),
    }


def _requirements(allowed: Sequence[str]) -> Files:
    """What setup.sh installs, and the imports by which it knows that nothing is missing."""
    libraries = [name for name in allowed if name not in sys.stdlib_module_names]
    installed = packages_distributions() if libraries else {}
    if missing := [name for name in libraries if name not in installed]:
        raise Refusal(
            f"This homework allows {', '.join(missing)}, which is not installed here. "
            "Install it, so that the autograder can be told which package to fetch."
        )
    wanted = (FILES / "requirements.txt").read_text("utf-8").split()
    imports = [*(line.partition(">")[0] for line in wanted), *libraries]
    wanted += [package for name in libraries for package in installed[name]]
    return {
        "requirements.txt": "".join(f"{line}\n" for line in dict.fromkeys(wanted)).encode(),
        "imports.py": f"import {', '.join(imports)}\n".encode(),
    }


def _refuse_unsafe_place(course: Course, out: Path) -> None:
    """The zip must never take a handout's place, or lie where students are given every file."""
    if out.suffix.lower() != ".zip":
        raise Refusal("Gradescope takes a zip. Give --out a name that ends in .zip.")
    given_out = [course.folder(step, ".", "") for step in ("source", "release")]
    for folder in [*given_out, course.root / "assignments"]:
        if out.resolve().is_relative_to(folder.resolve()):
            raise Refusal(f"Students get what is in {folder}. Put the autograder in private/.")
    if out.exists() and not (zipfile.is_zipfile(out) and zipfile.Path(out, SCRIPTS[1]).exists()):
        raise Refusal(f"{out} exists, and is not an autograder. Choose another name.")
