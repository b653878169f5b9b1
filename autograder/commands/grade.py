"""`linreg grade`."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from autograder.commands.importing import import_downloads
from autograder.commands.paths import near
from autograder.commands.summary import summary
from autograder.instructor.course import Course, opened_course
from autograder.instructor.grading import Run, grade_class
from autograder.instructor.look_alikes import Group, alike, find_look_alikes
from autograder.instructor.notices import NO_TIME
from autograder.instructor.pages import write_feedback
from autograder.instructor.record import refuse_newer_records
from autograder.instructor.report import write_report
from autograder.instructor.standing import Standing, standings
from autograder.key import Key
from autograder.platforms.downloads.records import origins, unplaced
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
    graded = grade_everyone(course, name, jobs, force)
    class_list = standings(course, graded.key, graded.records)
    write_feedback(course, graded.key, class_list)
    report, groups = renew_report(course, graded.key, class_list)

    wording, late, others = course.homework(name).wording("en"), _late(course, name), alike(groups)
    for standing in class_list if in_json else []:
        line = as_json(standing.record.result, wording) | {
            "total": standing.total,
            "late": bool(standing.seconds_late) or standing.student in late,
            "late_penalty": standing.penalty,
            "regraded": standing.student in graded.regraded,
            "attention": standing.attention(wording),
            "alike": others.get(standing.student, []),
        }
        line["warnings"] += [f"{NO_TIME}."] * standing.untimed
        print(json.dumps(line))
    return [
        *summary(graded, class_list, wording),
        *_no_longer_submitted(class_list, graded),
        *[f"Late on Canvas, which applies its own penalty: {len(late)}."] * bool(late),
        *[f"Groups of look-alikes, in the class report: {len(groups)}."] * bool(groups),
        "",
        f"Class report  {near(report)}",
        f"Feedback      {near(course.folder('feedback', 'STUDENT', name) / f'{name}.html')}",
        f"Gradebook     {near(Path(course.coursedir.db_url.removeprefix('sqlite:///')))}",
    ]


def grade_everyone(course: Course, name: str, jobs: int | None = None, force: bool = False) -> Run:
    if not (students := course.students("submitted", name)):
        where = near(course.folder("submitted", "STUDENT", name))
        raise Refusal(f"Nothing has been handed in. Give a download, or put work in {where}.")
    return grade_class(course, name, students, jobs=jobs, force=force)


def renew_report(
    course: Course, key: Key, class_list: Sequence[Standing]
) -> tuple[Path, list[Group]]:
    """Returns where it is, and the look-alikes that it shows."""
    name = key.assignment
    groups = find_look_alikes(course, name, class_list)
    late, left_out = _late(course, name), unplaced(course, name)
    return write_report(course, key, class_list, groups, late, left_out), groups


def _late(course: Course, name: str) -> set[str]:
    """Those whom a platform marked as late."""
    return {student for student, origin in origins(course, name).items() if origin.late}


def _no_longer_submitted(class_list: Sequence[Standing], graded: Run) -> list[str]:
    if not (gone := sorted({standing.student for standing in class_list} - {*graded.records})):
        return []
    return [
        f"Not graded again, because their work is no longer in submitted/: {', '.join(gone)}.",
        "  Put it back, or remove all of a student's marks: nbgrader db student remove ID --force",
    ]
