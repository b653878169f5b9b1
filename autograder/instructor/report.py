"""The class report: what went wrong most often, who needs attention, and everyone's mark."""

import os
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from autograder.authoring.disk import write_whole
from autograder.instructor.course import Course
from autograder.instructor.look_alikes import Group
from autograder.instructor.notices import untimed_notice
from autograder.instructor.pages import render
from autograder.instructor.standing import Standing
from autograder.key import Key
from autograder.result import Finding, explain
from autograder.wording import engine_wording

BINS = 10
MOST_LESSONS = 3


@dataclass(frozen=True)
class CommonMistake:
    """In one exercise: the same id may mean something else in another."""

    exercise: str
    id: str
    students: list[str]
    points_lost: float


def common_mistakes(class_list: Sequence[Standing]) -> list[CommonMistake]:
    """The commonest first. An exercise's lost points are split evenly among its mistakes."""
    losses: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for standing in class_list:
        for name, verdict in standing.record.result.exercises.items():
            mark = standing.marks.get(name)
            lost = mark.max_score - (mark.score or 0) if mark else 0
            for finding in verdict.mistakes if lost > 0 or not (mark and mark.by_hand) else ():
                losses[name, finding.id][standing.student] = lost / len(verdict.mistakes)
    found = [CommonMistake(*where, [*by], sum(by.values())) for where, by in losses.items()]
    return sorted(found, key=lambda mistake: (-len(mistake.students), -mistake.points_lost))


def unnamed_failures(class_list: Sequence[Standing], exercise: str) -> dict[str, list[str]]:
    """The students by the first step that they miss, or "" if none is known. Commonest first."""
    by_step = defaultdict(list)
    for standing in class_list:
        verdict = standing.record.result.exercises.get(exercise)
        if not verdict or standing.marks[exercise].outcome == "full":
            continue
        if verdict.steps or any(finding.id == "unrecognised" for finding in verdict.mistakes):
            step = verdict.first_wrong_step
            by_step[step.name if step else ""].append(standing.student)
    return dict(sorted(by_step.items(), key=lambda group: -len(group[1])))


def write_report(
    course: Course,
    key: Key,
    class_list: Sequence[Standing],
    look_alikes: Sequence[Group],
    late: Collection[str],
    unplaced: Sequence[tuple[str, str]],
) -> Path:
    """`late` is who a platform marked as late, and `unplaced` what its import left out."""
    name, wording = key.assignment, course.homework(key.assignment).wording("en")
    path = course.root / "reports" / f"{name}.html"
    current = [standing for standing in class_list if not standing.outdated]
    marked = [s for s in current if s.total is not None or not s.record.result.problem]
    scores = [standing.earned - standing.penalty for standing in marked]
    tenths = Counter(
        min(max(int(BINS * score / (key.max_score or 1) + 1e-9), 0), BINS - 1) for score in scores
    )
    items = [*key.exercises, *(id for id, points in key.questions.items() if points)]
    mistakes = common_mistakes(marked)
    # The engine's own mistakes, such as an exception, say nothing about what to teach.
    teachable = [m for m in mistakes if f"{m.id}.title" not in engine_wording("en").entries]
    before, after = course.around_student("feedback", name)
    link = os.path.relpath(f"{before}*{after}/{name}.html", path.parent).replace(os.sep, "/")
    page = render(
        "report.html",
        key,
        wording,
        date=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        class_list=class_list,
        marked=marked,
        attention={s.student: reasons for s in class_list if (reasons := s.attention(wording))},
        notices=untimed_notice(class_list),
        late=late,
        unplaced=unplaced,
        median=statistics.median(scores or [0]),
        mean=statistics.fmean(scores or [0]),
        bins=[tenths[tenth] for tenth in range(BINS)],
        outcomes={item: Counter(s.marks[item].outcome for s in marked) for item in items},
        mistakes=mistakes,
        lessons=sorted(teachable, key=lambda mistake: -mistake.points_lost)[:MOST_LESSONS],
        sentences=lambda mistake: explain(Finding(mistake.id), mistake.exercise, wording),
        unnamed={e: steps for e in key.exercises if (steps := unnamed_failures(marked, e))},
        look_alikes=look_alikes,
        numbers={standing.student: number for number, standing in enumerate(class_list)},
        link=lambda student: quote(link.replace("*", student)),
        enforced=sorted({", ".join(s.record.result.enforced) for s in marked} - {""}),
    )
    write_whole(path, page)
    return path
