"""What every command that grades tells the instructor about the class as a whole."""

from collections.abc import Mapping, Sequence

from autograder.instructor.record import Record
from autograder.instructor.standing import Standing

NO_TIME = "A late policy is set, but the work has no time, so no penalty was applied"


def moved_marks(regraded: Mapping[str, Record | None], class_list: Sequence[Standing]) -> list[str]:
    """`regraded` has each student's record from before this run. Penalties are left aside."""
    moves = [
        f"  {standing.student}: {move}"
        for standing in class_list
        if (earlier := regraded.get(standing.student)) and (move := _move(earlier, standing))
    ]
    return ["Marks that moved:", *moves] if moves else []


def _move(earlier: Record, standing: Standing) -> str:
    then, now = earlier.result, standing.record.result
    automatic = {name: mark for name, mark in standing.marks.items() if not mark.by_hand}
    before = {name: v.score for name, v in then.exercises.items() if name in automatic}
    was = standing.earned + sum(
        score - (now.exercises[name].score if name in now.exercises else 0)
        for name, score in before.items()
    )
    if then.problem:
        return f"no mark -> {standing.earned:g}" if not now.problem and automatic else ""
    if now.problem:
        return f"{round(was, 2):g} -> no mark" if before else ""
    steps = [
        f"{name} {score:g} -> {now.exercises[name].score:g}"
        for name, score in before.items()
        if name in now.exercises and score != now.exercises[name].score
    ]
    return f"{round(was, 2):g} -> {standing.earned:g} ({', '.join(steps)})" if steps else ""


def untimed_notice(class_list: Sequence[Standing]) -> list[str]:
    if not (untimed := [standing.student for standing in class_list if standing.untimed]):
        return []
    everyone = len(untimed) == len(class_list) > 5
    return [f"{NO_TIME}: {f'all {len(untimed)} students' if everyone else ', '.join(untimed)}."]
