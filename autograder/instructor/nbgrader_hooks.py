"""Make `nbgrader autograde` and `generate_feedback`, and formgrader's buttons, use this engine.

A preprocessor comes too late: by then nbgrader has failed on a renamed or damaged notebook, and
has followed a student's links. The exporter is the one configurable class that is made before
the first submission is touched, and its parent is the converter. So each exporter here does the
kit's assignments when it is made, and takes them off the converter's list. Any other assignment
in the course goes on through nbgrader as usual.
"""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NoReturn

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.converters import NbGraderException

from autograder.authoring.homework_source import assignment_names
from autograder.instructor.course import Course
from autograder.instructor.grading import grade_class
from autograder.instructor.notices import moved_marks, untimed_notice
from autograder.instructor.pages import write_feedback
from autograder.instructor.record import Record, refuse_newer_records
from autograder.instructor.standing import standings
from autograder.wording import Refusal


class AssignmentExporter(NotebookExporter):
    """Leaves the work to nbgrader, once `source/` has caught up with `solutions/`."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        course = Course(Path(parent.coursedir.root), parent.config, parent.coursedir)
        for name in assignment_names(course.root):
            if fnmatch(name, parent.coursedir.assignment_id) and course.is_outdated(name):
                with course.locked():
                    _make_ready(parent, course, name)


class AutogradeExporter(NotebookExporter):
    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        for course, name, students in _take_over(parent, "submitted"):
            strangers = []
            if not parent.create_student:
                with course.gradebook() as gradebook:
                    strangers = sorted(set(students) - {s.id for s in gradebook.students})
            _grade(parent, course, name, sorted({*students} - {*strangers}), parent.force)
            if strangers:
                _fail(parent, f"Not in the gradebook, so not graded: {', '.join(strangers)}")


class FeedbackExporter(HTMLExporter):
    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        for course, name, students in _take_over(parent, "autograded"):
            # So that no page shows a score from before a resubmission or a change of points.
            handed_in = sorted({*students} & {*course.students("submitted", name)})
            records = _grade(parent, course, name, handed_in)
            key = course.private_key(name)
            write_feedback(course, key, standings(course, key, records, only={*students}))
            parent.log.info("%s: feedback written for %d students", name, len(students))


def _grade(
    converter: Any, course: Course, name: str, students: list[str], force: bool = False
) -> dict[str, Record]:
    try:
        run = grade_class(course, name, students, force=force)
    except Refusal as refusal:
        _fail(converter, str(refusal))
    wording = course.homework(name).wording("en")
    class_list = standings(course, run.key, run.records, only=run.records)
    told = [f"{s.student}: {reason}" for s in class_list for reason in s.attention(wording)]
    for line in [*told, *untimed_notice(class_list), *moved_marks(run.regraded, class_list)]:
        converter.log.warning("%s", line)
    unchanged = len(run.records) - len(run.regraded)
    converter.log.info("%s: %d graded, %d unchanged", name, len(run.regraded), unchanged)
    return run.records


def _take_over(converter: Any, step: str) -> Iterator[tuple[Course, str, list[str]]]:
    """The kit's assignments among those asked for, one at a time, under the course's lock."""
    asked = converter.coursedir
    course = Course(Path(asked.root), converter.config, asked)
    for name in assignment_names(course.root):
        if not fnmatch(name, asked.assignment_id):
            continue
        students = course.students(step, name, asked.student_id)
        before, after = course.around_student(step, name)
        paths = {folder: str(Path(folder)) for folder in converter.assignments}
        taken = [f for f, path in paths.items() if path.startswith(before) and path.endswith(after)]
        converter.notebooks = [
            path for folder in taken for path in converter.assignments.pop(folder)
        ]
        if not students:
            continue
        with course.locked():
            _make_ready(converter, course, name)
            converter.run_pre_convert_hook()
            yield course, name, students
            if asked.groupshared:
                for student in students:
                    converter.set_permissions(name, student)
            converter.run_post_convert_hook()


def _make_ready(converter: Any, course: Course, name: str) -> None:
    try:
        refuse_newer_records(course, name)
        course.make_ready(name)
    except Refusal as refusal:
        _fail(converter, str(refusal))


def _fail(converter: Any, message: str) -> NoReturn:
    converter.log.error(message)
    raise NbGraderException(message)
