"""A course's folders and gradebook, and keeping them in step with `solutions/`."""

from __future__ import annotations

import glob
import logging
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.authoring.build import build, private_key_path, stamp
from autograder.authoring.homework_source import HomeworkSource, assignment_names, load_source
from autograder.key import Key, load_key
from autograder.selfcheck.built_homework import STOCK_COURSE, BuiltHomework, enclosing_course
from autograder.wording import Refusal

COURSE_FILES = ("solutions", "assignments", "data", "nbgrader_config.py", ".gitignore")


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config
    coursedir: CourseDirectory

    @staticmethod
    def at(folder: Path) -> Course:
        """The course in or above this folder, with the settings that nbgrader would load there."""
        if not (root := enclosing_course(folder)):
            raise Refusal("This is no course. Go to one, or make one with `linreg init DIR`.")
        application = NbGrader(log_level=logging.ERROR, raise_config_file_errors=True)
        sys.path.append(str(root))  # as nbgrader does, for a course's own plugins
        with chdir(root):
            application.load_config_file(suppress_errors=False)
        return Course(root, application.config, CourseDirectory(config=application.config))

    def folder(self, step: str, student: str, assignment: str) -> Path:
        """`step` is "submitted", "autograded", "feedback", "source" or "release"."""
        directory = getattr(self.coursedir, f"{step}_directory")
        return Path(self.coursedir.format_path(directory, student, assignment))

    def around_student(self, step: str, assignment: str) -> list[str]:
        """What comes before and after a student's id in their folder's path."""
        return str(self.folder(step, "\0", assignment)).split("\0")

    def students(self, step: str, assignment: str, pattern: str = "*") -> list[str]:
        """Those with a folder at this step, by nbgrader's `directory_structure`."""
        before, after = self.around_student(step, assignment)
        paths = glob.glob(glob.escape(before) + pattern + glob.escape(after))  # noqa: PTH207
        found = {p[len(before) : len(p) - len(after)] for p in paths if Path(p).is_dir()}
        return sorted(found - set(re.split(" *, *", self.coursedir.student_id_exclude)))

    def gradebook(self) -> Gradebook:
        return Gradebook(self.coursedir.db_url, self.coursedir.course_id)

    def private_key(self, assignment: str) -> Key:
        return load_key(private_key_path(self.root, assignment))

    def homework(self, assignment: str) -> BuiltHomework:
        """The words and data files that students were given."""
        return BuiltHomework(assignment, self.root / "source" / assignment)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. The system frees the lock of a run that is killed."""
        (self.root / "private").mkdir(mode=0o700, exist_ok=True)
        lock = FileLock(self.root / "private/lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            print("Waiting for another run in this course to finish...", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def make_ready(self, name: str) -> None:
        """Build first if need be, so that nobody is marked by points or a key that are outdated."""
        needed = private_key_path(self.root, name), self._release(name), self._stamp(name)
        if name in assignment_names(self.root) and all(path.exists() for path in needed):
            with self.gradebook() as gradebook:
                registered = any(a.name == name and a.notebooks for a in gradebook.assignments)
            if registered and not self.is_outdated(name):
                return
        self.rebuild([name])

    def is_outdated(self, name: str) -> bool:
        """Whether it was built, and `solutions/` or the engine has changed since."""
        return self._stamp(name).exists() and self._stamp(name).read_text() != stamp(self.root)

    def rebuild(self, names: Sequence[str]) -> list[Path]:
        """Returns the files that were left alone, because someone has worked in them."""
        assignments = [load_source(self.root, name) for name in names]
        for assignment in assignments:
            self._refuse_other_cells(assignment)
        kept = []
        for made in list(map(build, assignments)):
            name = made.assignment.name
            self._stamp(name).unlink(missing_ok=True)
            kept += made.write()
            self._generate_assignment(name)
            self._stamp(name).write_text(stamp(self.root))
        return kept

    def _stamp(self, name: str) -> Path:
        return self.root / "private" / f"{name}.built"

    def _release(self, name: str) -> Path:
        return self.folder("release", ".", name) / f"{name}.ipynb"

    def released_notebook(self, name: str) -> bytes:
        return self._release(name).read_bytes()

    def _refuse_other_cells(self, assignment: HomeworkSource) -> None:
        """nbgrader refuses this too, but only after it has deleted the release."""
        with self.gradebook() as gradebook:
            known = next((a for a in gradebook.assignments if a.name == assignment.name), None)
            if not known or not known.notebooks:
                return
            before = {cell.name for cell in known.notebooks[0].solution_cells}
            handed_in = known.num_submissions or self.students("submitted", assignment.name)
        changed = before ^ {*assignment.exercises, *assignment.questions}
        if changed and handed_in:
            raise Refusal(
                f"{assignment.name} has submissions, so graded cells cannot be added or removed "
                f"({', '.join(sorted(changed))}). Nothing was changed. "
                "To drop an exercise, give it 0 points."
            )

    def _generate_assignment(self, name: str) -> None:
        coursedir = CourseDirectory(config=self.config)
        coursedir.assignment_id, coursedir.notebook_id = name, "*"
        converter = GenerateAssignment(coursedir, config=self.config)
        converter.force = True
        converter.log = logging.getLogger("linreg")
        converter.log.setLevel(logging.ERROR)
        try:
            converter.start()
        except NbGraderException as error:
            raise Refusal(f"nbgrader could not generate {name}.") from error


@contextmanager
def opened_course(*assignments: str, folder: Path | None = None) -> Iterator[Course]:
    """The course around this folder, locked, with these assignments built and up to date."""
    course = Course.at(folder or Path.cwd())
    with course.locked():
        for name in assignments:
            course.make_ready(name)
        yield course


def new_course(root: Path, language: str, names: Sequence[str] = ()) -> Course:
    """With every assignment generated, or only those in `names`."""
    if in_the_way := [name for name in (*COURSE_FILES[:-1], "source") if (root / name).exists()]:
        raise Refusal(f"{root} already has {', '.join(in_the_way)}. Choose a new folder.")
    root.mkdir(parents=True, exist_ok=True)
    # Someone may have worked in a clone's assignments, so only their keys and words are taken.
    skipped = shutil.ignore_patterns("__pycache__", ".*")
    for name in "solutions", "data":
        shutil.copytree(
            STOCK_COURSE / name, root / name, ignore=skipped, copy_function=shutil.copyfile
        )
    for path in STOCK_COURSE.glob("assignments/*/*.json"):
        copy = root / path.relative_to(STOCK_COURSE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    shutil.copyfile(STOCK_COURSE / "nbgrader_config.py", root / "nbgrader_config.py")
    with (root / ".gitignore").open("ab") as ignored:
        ignored.write(b"\n" * bool(ignored.tell()) + (STOCK_COURSE / ".gitignore").read_bytes())
    (root / "solutions/language.txt").write_text(f"{language}\n")
    course = Course.at(root)
    with course.locked():
        course.rebuild(names or assignment_names(course.root))
    return course
