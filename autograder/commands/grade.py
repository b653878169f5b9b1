"""`linreg grade`."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from autograder.commands.importing import import_downloads
from autograder.commands.paths import near
from autograder.commands.summary import summary
from autograder.instructor.course import Course, opened_course
from autograder.instructor.grading import grade_class
from autograder.instructor.pages import write_feedback, write_report
from autograder.instructor.record import refuse_newer_records
from autograder.instructor.standing import Standing, standings
from autograder.platforms.collect import unplaced
from autograder.platforms.origin import origins
from autograder.result import as_json
from autograder.wording import Refusal


def run(arguments: argparse.Namespace) -> list[str]:
    name = arguments.assignment
    with opened_course() as course:
        refuse_newer_records(course, name)
        course.make_ready(name)
        told = import_downloads(course, name, arguments.paths)
        return told + grade(course, name, arguments.jobs, arguments.force, arguments.json)


def grade(
    course: Course, name: str, jobs: int | None = None, force: bool = False, in_json: bool = False
) -> list[str]:
    if not (students := course.students("submitted", name)):
        where = near(course.folder("submitted", "STUDENT", name))
        raise Refusal(f"Nothing has been handed in. Give a download, or put work in {where}.")
    graded = grade_class(course, name, students, jobs=jobs, force=force)
    class_list = standings(course, graded.key, graded.records)
    late = {student for student, origin in origins(course, name).items() if origin.late}
    write_feedback(course, graded.key, class_list)
    report = write_report(course, graded.key, class_list, late, unplaced(course, name))

    wording, regraded = course.homework(name).wording("en"), set(graded.regraded)
    for standing in class_list if in_json else []:
        line = as_json(standing.record.result, wording) | {
            "total": standing.total,
            "late": bool(standing.seconds_late) or standing.student in late,
            "late_penalty": standing.penalty,
            "regraded": standing.student in regraded,
            "attention": standing.attention(wording),
        }
        print(json.dumps(line))
    return [
        *summary(graded, class_list, wording),
        *_no_longer_submitted(class_list, students),
        *[f"Late on Canvas, which applies its own penalty: {len(late)}."] * bool(late),
        "",
        f"Class report  {near(report)}",
        f"Feedback      {near(course.folder('feedback', 'STUDENT', name) / f'{name}.html')}",
        f"Gradebook     {near(Path(course.coursedir.db_url.removeprefix('sqlite:///')))}",
    ]


def _no_longer_submitted(class_list: Sequence[Standing], students: Sequence[str]) -> list[str]:
    if not (gone := sorted({standing.student for standing in class_list} - {*students})):
        return []
    return [
        f"Not graded again, because their work is no longer in submitted/: {', '.join(gone)}.",
        "  Put it back, or remove all of a student's marks: nbgrader db student remove ID --force",
    ]
