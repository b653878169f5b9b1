"""What `linreg grade` prints when it has finished."""

from collections.abc import Sequence

from autograder.instructor.grading import Run
from autograder.instructor.notices import moved_marks, untimed_notice
from autograder.instructor.report import common_mistakes
from autograder.instructor.standing import Standing
from autograder.wording import Wording

MOST_LISTED = 20


def summary(graded: Run, class_list: Sequence[Standing], wording: Wording) -> list[str]:
    name = graded.key.assignment
    unchanged = len(graded.records) - len(graded.regraded)
    full = sum(standing.record.result.passed for standing in class_list)
    counts = f"{len(graded.regraded)} graded, {unchanged} unchanged"
    lines = [f"{name}: {counts}. {full} passed everything."]
    if common := common_mistakes(class_list)[:3]:
        named = (f"{m.id} in {m.exercise} ({len(m.students)})" for m in common)
        lines.append(f"Commonest mistakes: {', '.join(named)}.")
    if waiting := sum(bool(s.waiting) and not s.record.result.problem for s in class_list):
        lines.append(
            f"Waiting for a marker: {waiting}. Next: linreg marking {name} --out FILE.xlsx"
        )
    lines += untimed_notice(class_list)
    if moved := moved_marks(graded.regraded, class_list):
        lines += ["", *moved]
    # Those whose mark is held up by a fault come first, and are never cut from the list.
    listed = [
        (standing.has_fault, f"  {standing.student}: {reason}")
        for standing in sorted(class_list, key=lambda standing: not standing.has_fault)
        for reason in standing.attention(wording)
    ]
    shown = [line for i, (has_fault, line) in enumerate(listed) if i < MOST_LISTED or has_fault]
    if listed:
        lines += ["", "Needs attention:", *shown]
    if len(listed) > len(shown):
        lines.append(f"  and {len(listed) - len(shown)} more, in the class report")
    return lines
