"""Each student's feedback page, and the class report. Both are single files that work offline."""

import os
import secrets
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.authoring.disk import write_whole
from autograder.instructor.course import Course
from autograder.instructor.freshness import RECEIPTS
from autograder.instructor.standing import Standing
from autograder.key import Key
from autograder.result import Finding, explain, hints
from autograder.selfcheck import sketch, terminal
from autograder.values import show
from autograder.wording import Wording, engine_wording, read_catalogue

BINS = 10
MOST_LESSONS = 3


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("autograder.instructor"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"number": lambda value: show(float(value), 2), "code": _with_code}
    return environment


def _with_code(text: str) -> Markup:
    """Escaped, with `backticks` set as code."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        return escape(text)
    return Markup().join(
        Markup("<code>%s</code>") % p if i % 2 else p for i, p in enumerate(pieces)
    )


@cache
def _page_words(language: str) -> dict[str, str]:
    return read_catalogue(Path(__file__).parent / "messages" / f"{language}.toml")


def feedback_page(standing: Standing, key: Key, wording: Wording) -> bytes:
    wording = Wording(wording.language, {**_page_words(wording.language), **wording.entries})
    return (
        _templates()
        .get_template("feedback.html")
        .render(
            standing=standing,
            result=standing.record.result,
            work=standing.record.work,
            key=key,
            words=wording,
            explain=explain,
            hints=hints,
            headline=terminal.headline,
            place=terminal.place,
            example_lines=terminal.example_lines,
            draw=lambda drawn: Markup(sketch.svg(drawn, wording)),
        )
        .encode(errors="replace")
    )


def write_feedback(course: Course, key: Key, class_list: Iterable[Standing]) -> None:
    name, wording = key.assignment, course.homework(key.assignment).wording()
    for standing in class_list:
        autograded = course.folder("autograded", standing.student, name)
        folder = course.folder("feedback", standing.student, name)
        files = {f"{name}.html": feedback_page(standing, key, wording)}
        # `release_feedback` fails without these two, even for work that bypassed the exchange.
        for receipt, stand_in in zip(RECEIPTS, ("", secrets.token_hex()), strict=True):
            if (autograded / receipt).exists():
                files[receipt] = (autograded / receipt).read_bytes()
            elif not (folder / receipt).exists():
                files[receipt] = stand_in.encode()
        for file, content in files.items():
            write_whole(folder / file, content)


@dataclass(frozen=True)
class CommonMistake:
    id: str
    exercises: list[str]
    students: list[str]
    points_lost: float


def common_mistakes(class_list: Sequence[Standing]) -> list[CommonMistake]:
    """The commonest first. An exercise's lost points are split evenly among its mistakes."""
    seen: dict[str, list[tuple[str, str, float]]] = defaultdict(list)
    for standing in class_list:
        for name, verdict in standing.record.result.exercises.items():
            for finding in verdict.mistakes:
                lost = (verdict.max_score - verdict.score) / len(verdict.mistakes)
                seen[finding.id].append((name, standing.student, lost))
    found = []
    for id, times in seen.items():
        exercises, students, losses = zip(*times, strict=True)
        unique = list(dict.fromkeys(exercises)), list(dict.fromkeys(students))
        found.append(CommonMistake(id, *unique, sum(losses)))
    return sorted(found, key=lambda mistake: (-len(mistake.students), -mistake.points_lost))


def write_report(
    course: Course,
    key: Key,
    class_list: Sequence[Standing],
    late: Collection[str],
    unplaced: Sequence[tuple[str, str]],
) -> Path:
    """`late` is who a platform marked as late, and `unplaced` what its import left out."""
    name, wording = key.assignment, course.homework(key.assignment).wording("en")
    path = course.root / "reports" / f"{name}.html"
    marked = [standing for standing in class_list if not standing.record.result.problem]
    scores = [standing.earned - standing.penalty for standing in marked]
    bins = [0] * BINS
    for score in scores:
        bins[min(max(int(BINS * score / (key.max_score or 1) + 1e-9), 0), BINS - 1)] += 1
    mistakes = common_mistakes(marked)
    # The engine's own mistakes, such as an exception, say nothing about what to teach.
    teachable = [m for m in mistakes if f"{m.id}.title" not in engine_wording("en").entries]
    page_of = {s.student: course.folder("feedback", s.student, name) for s in class_list}
    links = {
        s: quote(os.path.relpath(page_of[s], path.parent).replace(os.sep, "/")) for s in page_of
    }
    page = (
        _templates()
        .get_template("report.html")
        .render(
            key=key,
            words=wording,
            class_list=class_list,
            marked=marked,
            late=late,
            unplaced=unplaced,
            median=statistics.median(scores or [0]),
            mean=statistics.fmean(scores or [0]),
            bins=bins,
            statuses={
                n: [s.record.result.exercises[n].status for s in marked] for n in key.exercises
            },
            mistakes=mistakes,
            lessons=sorted(teachable, key=lambda mistake: -mistake.points_lost)[:MOST_LESSONS],
            explain=lambda mistake: explain(Finding(mistake.id), mistake.exercises[0], wording),
            links=links,
            enforced=sorted({", ".join(s.record.result.enforced) for s in marked} - {""}),
        )
    )
    write_whole(path, page.encode(errors="replace"))
    return path
