"""What `linreg grade` prints when it has finished."""

from collections.abc import Sequence

from autograder.instructor.grading import Run
from autograder.instructor.pages import common_mistakes
from autograder.instructor.standing import Standing
from autograder.wording import Wording

MOST_LISTED = 20


def summary(graded: Run, class_list: Sequence[Standing], wording: Wording) -> list[str]:
    unchanged = len(graded.records) - len(graded.regraded)
    full = sum(standing.record.result.passed for standing in class_list)
    counts = f"{len(graded.regraded)} graded, {unchanged} unchanged"
    lines = [f"{graded.key.assignment}: {counts}. {full} passed everything."]
    if common := common_mistakes(class_list)[:3]:
        named = (f"{mistake.id} ({len(mistake.students)})" for mistake in common)
        lines.append(f"Commonest mistakes: {', '.join(named)}.")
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
