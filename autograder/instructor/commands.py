"""The instructor's `linreg` commands."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from autograder.authoring.assignment import assignment_names
from autograder.instructor import demo
from autograder.instructor.course import Course, new_course
from autograder.instructor.grading import grade_class
from autograder.instructor.pages import write_feedback, write_report
from autograder.instructor.standing import Standing, standings
from autograder.instructor.summary import summary
from autograder.platforms.collect import collect, unplaced
from autograder.platforms.export import export
from autograder.platforms.gradescope import write_autograder
from autograder.platforms.origin import origins
from autograder.result import as_json
from autograder.values import printable
from autograder.wording import Refusal


def run(arguments: argparse.Namespace) -> int:
    match arguments.command:
        case "init":
            told = _init(arguments.dir, arguments.lang)
        case "demo":
            told = _demo(arguments.dir)
        case _:
            course = Course.at(Path.cwd())
            with course.locked():
                told = _in_course(course, arguments)
    in_json = getattr(arguments, "json", False)
    print(printable("\n".join(told)), file=sys.stderr if in_json else sys.stdout)
    return 0


def _in_course(course: Course, arguments: argparse.Namespace) -> list[str]:
    if arguments.command == "build":
        return _build(course)
    name = arguments.assignment
    course.make_ready(name)
    match arguments.command:
        case "export":
            format, out = arguments.format, arguments.out
            return export(course, name, format, out, arguments.roster, arguments.column)
        case "gradescope":
            write_autograder(course, name, arguments.out)
            return [
                f"Upload {arguments.out} to Gradescope. It holds the private key: keep it safe."
            ]
    told = _import(course, name, arguments.path) if arguments.path else []
    return told + _grade(course, name, arguments.jobs, arguments.force, arguments.json)


def _init(folder: Path, language: str) -> list[str]:
    return [
        f"The course is ready in {new_course(folder, language).root}. In that folder:",
        "  linreg handout hw1 --out hw1.zip    what students get",
        "  linreg grade hw1 [DOWNLOAD]         once they have handed in",
    ]


def _demo(folder: Path) -> list[str]:
    """Run again in a folder of its own making, it only grades again."""
    marker = folder / "private/demo"
    if marker.exists():
        course = Course.at(folder)
    else:
        print(f"Making a course in {folder}...", flush=True)
        course = new_course(folder, "en", [demo.ASSIGNMENT])
        demo.hand_in_examples(course)
        marker.touch()
    with course.locked():
        course.make_ready(demo.ASSIGNMENT)
        return _grade(course, demo.ASSIGNMENT)


def _build(course: Course) -> list[str]:
    names = assignment_names(course.root)
    kept = course.rebuild(names)
    return [
        *(f"Kept {_near(p)}, which has been worked on. Move it away to renew it." for p in kept),
        f"Built and proved {', '.join(names)}.",
    ]


def _import(course: Course, name: str, download: Path) -> list[str]:
    collected = collect(course, name, download)
    count = len(collected.students)
    told = [f"{download.name or download} holds work from {count} student{'s' * (count != 1)}."]
    if collected.replaced:
        told.append(f"Resubmitted, with earlier work in attempts/: {', '.join(collected.replaced)}")
    if collected.unplaced:
        told += ["", "Not placed:", *(f"  {file} {why}" for file, why in collected.unplaced)]
    return [*told, ""]


def _grade(
    course: Course, name: str, jobs: int | None = None, force: bool = False, in_json: bool = False
) -> list[str]:
    if not (students := course.students("submitted", name)):
        where = _near(course.folder("submitted", "STUDENT", name))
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
        f"Class report  {_near(report)}",
        f"Feedback      {_near(course.folder('feedback', 'STUDENT', name) / f'{name}.html')}",
        f"Gradebook     {_near(Path(course.coursedir.db_url.removeprefix('sqlite:///')))}",
    ]


def _no_longer_submitted(class_list: Sequence[Standing], students: Sequence[str]) -> list[str]:
    if not (gone := sorted({standing.student for standing in class_list} - {*students})):
        return []
    return [
        f"Not graded again, because their work is no longer in submitted/: {', '.join(gone)}.",
        "  Put it back, or remove all of a student's marks: nbgrader db student remove ID --force",
    ]


def _near(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
