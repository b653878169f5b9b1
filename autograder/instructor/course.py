"""A course's folders and gradebook, and keeping them in step with `solutions/`."""

from __future__ import annotations

import glob
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.authoring import notes, stock
from autograder.authoring.build import Build, build, private_key_path, refuse_newer_files, stamp
from autograder.authoring.disk import write_whole
from autograder.authoring.homework_source import HomeworkSource, assignment_names, load_source
from autograder.instructor.handed_out import remember_handouts
from autograder.key import Key, load_key
from autograder.selfcheck.built_homework import BuiltHomework, enclosing_course
from autograder.wording import Refusal

COURSE_FILES = ("solutions", "assignments", "data", "nbgrader_config.py", ".gitignore")
# nbgrader needs every `source/` folder at its start. `linreg` builds only the one that it needs.
RUN_BY_NBGRADER = ContextVar("RUN_BY_NBGRADER", default=True)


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
        context = copy_context()
        context.run(RUN_BY_NBGRADER.set, False)
        with chdir(root):
            context.run(application.load_config_file, suppress_errors=False)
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
        """Whether it was never built, or its sources or the engine have changed since."""
        built = self._stamp(name)
        return not built.exists() or built.read_text() != stamp(self.root, name)

    def rebuild(self, names: Sequence[str]) -> list[Path]:
        """Returns the files that were left alone, because someone has worked in them."""
        return self.install(self.prove(names, self.root))

    def prove(self, names: Sequence[str], sources: Path) -> list[Build]:
        """Build from the `solutions/` in the folder `sources`, and write nothing yet."""
        for name in names:
            refuse_newer_files(self.root, name)
        assignments = [load_source(sources, name) for name in names]
        for assignment in assignments:
            self._refuse_other_cells(assignment)
        return list(map(build, assignments))

    def install(self, builds: Sequence[Build], *, upgraded: bool = False) -> list[Path]:
        kept = []
        for made in builds:
            name = made.assignment.name
            self._stamp(name).unlink(missing_ok=True)
            remember_handouts(self.root, name, self._release(name))
            kept += made.write()
            self._generate_assignment(name)
            self._stamp(name).write_text(stamp(self.root, name))
            translations = notes.about_translations(made.assignment)
            for note in notes.about_left_out(made.assignment) + ([] if upgraded else translations):
                print(note, file=sys.stderr)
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
        converter.exporter_class = NotebookExporter  # the course's own would start this build again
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
    for line in stock.line_if_behind(course.root):
        print(line, file=sys.stderr)
    with course.locked():
        for name in assignments:
            course.make_ready(name)
        yield course


def new_course(root: Path, language: str, names: Sequence[str] = ()) -> Course:
    """With every assignment generated, or only those in `names`."""
    if in_the_way := [name for name in (*COURSE_FILES[:-1], "source") if (root / name).exists()]:
        raise Refusal(f"{root} already has {', '.join(in_the_way)}. Choose a new folder.")
    files = stock.installed_stock()
    files |= {stock.RECORD: stock.as_record(files), stock.LANGUAGE_FILE: f"{language}\n".encode()}
    if (root / ".gitignore").exists():
        files[".gitignore"] = (root / ".gitignore").read_bytes() + b"\n" + files[".gitignore"]
    for name, content in files.items():
        write_whole(root / name, content)
    course = Course.at(root)
    with course.locked():
        course.rebuild(names or assignment_names(course.root))
    return course
