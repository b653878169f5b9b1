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
from autograder.instructor.grading import Run, grade_class
from autograder.instructor.pages import common_mistakes, write_feedback, write_report
from autograder.instructor.standing import Standing, standings
from autograder.result import as_json
from autograder.values import printable
from autograder.wording import Refusal, Wording

MOST_LISTED = 20


def run(arguments: argparse.Namespace) -> int:
    if arguments.command == "init":
        course = new_course(arguments.dir, arguments.lang)
        print(f"The course is ready in {course.root}. In that folder:")
        print("  linreg handout hw1 --out hw1.zip    what students get")
        print("  linreg grade hw1 [DOWNLOAD]         once they have handed in")
        return 0
    if arguments.command == "demo":
        return _demo(arguments.dir)
    course = Course.at(Path.cwd())
    with course.locked():
        if arguments.command == "build":
            return _build(course)
        course.make_ready(arguments.assignment)
        if arguments.command == "gradescope":
            from autograder.platforms.gradescope import write_autograder

            write_autograder(course, arguments.assignment, arguments.out)
            print(
                f"Upload {arguments.out} to Gradescope. It holds the private key: keep it private."
            )
            return 0
        options = {"jobs": arguments.jobs, "force": arguments.force, "in_json": arguments.json}
        return _grade(course, arguments.assignment, **options)


def _demo(folder: Path) -> int:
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


def _build(course: Course) -> int:
    names = assignment_names(course.root)
    for path in course.rebuild(names, recompute=True):
        print(f"Kept {_near(path)}, which has been worked on. Move it away to have it made anew.")
    print(f"Built and proved {', '.join(names)}.")
    return 0


def _grade(
    course: Course,
    name: str,
    *,
    jobs: int | None = None,
    force: bool = False,
    in_json: bool = False,
) -> int:
    if not (students := course.students("submitted", name)):
        where = _near(course.folder("submitted", "STUDENT", name))
        raise Refusal(f"Nothing has been handed in. Give a download, or put work in {where}.")
    graded = grade_class(course, name, students, jobs=jobs, force=force)
    class_list = standings(course, graded.key, graded.records)
    write_feedback(course, graded.key, class_list)
    report = write_report(course, graded.key, class_list)

    wording = course.homework(name).wording("en")
    if in_json:
        regraded = set(graded.regraded)
        for standing in class_list:
            line = as_json(standing.record.result, wording) | {
                "total": standing.total,
                "late_penalty": standing.penalty,
                "regraded": standing.student in regraded,
                "attention": standing.attention(wording),
            }
            print(json.dumps(line))
    lines = [
        *_summary(name, graded, class_list, wording),
        "",
        f"Class report  {_near(report)}",
        f"Feedback      {_near(course.folder('feedback', 'STUDENT', name) / f'{name}.html')}",
        f"Gradebook     {_near(Path(course.coursedir.db_url.removeprefix('sqlite:///')))}",
    ]
    print(printable("\n".join(lines)), file=sys.stderr if in_json else sys.stdout)
    return 0


def _summary(name: str, graded: Run, class_list: Sequence[Standing], wording: Wording) -> list[str]:
    unchanged = len(graded.records) - len(graded.regraded)
    full = sum(standing.record.result.passed for standing in class_list)
    lines = [
        f"{name}: {len(graded.regraded)} graded, {unchanged} unchanged. {full} passed everything."
    ]
    if common := common_mistakes(class_list)[:3]:
        counts = (f"{mistake.id} ({len(mistake.students)})" for mistake in common)
        lines.append(f"Commonest mistakes: {', '.join(counts)}.")
    if waiting := sum(bool(s.waiting) and not s.record.result.problem for s in class_list):
        lines.append(f"Waiting for a marker in formgrader: {waiting}.")
    # Those without a mark come first, and are never cut from the list.
    unmarked = [standing for standing in class_list if standing.total is None]
    listed = [
        (standing, f"  {standing.student}: {reason}")
        for standing in unmarked + [s for s in class_list if s.total is not None]
        for reason in standing.attention(wording)
    ]
    shown = [line for i, (s, line) in enumerate(listed) if i < MOST_LISTED or s.total is None]
    if listed:
        lines += ["", "Needs attention:", *shown]
    if len(listed) > len(shown):
        lines.append(f"  and {len(listed) - len(shown)} more, in the class report")
    return lines


def _near(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
