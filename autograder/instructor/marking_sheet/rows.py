"""The rows of a marking sheet: one for each answer or exercise that waits for a person."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from autograder.instructor.questions import Question
from autograder.instructor.record import ALSO_WRITTEN, NOT_FOUND, Record
from autograder.instructor.similarity import side_by_side
from autograder.instructor.standing import Standing
from autograder.key import Key
from autograder.selfcheck.terminal import describe
from autograder.wording import Wording


@dataclass(frozen=True)
class Row:
    student: str
    item: str
    answer: str
    out_of: float
    look_for: str  # the rubric or the checker's message, and whatever else the marker should know
    tag: str


def row_tag(assignment: str, student: str, item: str) -> str:
    """Finds a row's student even when a spreadsheet has turned the id 007 into 7."""
    return "r" + sha256(ascii((assignment, student, item)).encode()).hexdigest()[:12]


def answer_tag(record: Record, item: str) -> str:
    """Changes when there is something else to mark."""
    text = record.fingerprint if record.result.problem else record.to_read(item)
    return sha256(ascii(text.split()).encode()).hexdigest()[:8]


def shown_answer(record: Record, item: str, wording: Wording) -> str:
    if problem := record.result.problem:
        return f"{wording.say(problem)} Open {record.result.student}'s own files to mark this."
    if item in record.other_text and not record.work.get(item):
        return f"{NOT_FOUND}\n{record.other_text[item]}"
    return record.work.get(item, "")


def waiting_rows(
    key: Key, class_list: Sequence[Standing], questions: Mapping[str, Question], wording: Wording
) -> list[Row]:
    """Question by question and then exercise by exercise, with similar answers side by side."""
    # Where the grader itself failed, the next run tries again.
    wanted = [
        (standing, {*standing.waiting, *standing.flagged})
        for standing in class_list
        if not (standing.outdated or standing.record.failed)
    ]
    rows = []
    for item in [*key.questions, *key.exercises]:
        rubric = questions[item].rubric if item in questions else ""
        some = [
            Row(
                standing.student,
                item,
                shown_answer(standing.record, item, wording),
                standing.marks[item].max_score,
                "\n\n".join(filter(None, [*_notes(standing, item, wording), rubric])),
                f"{row_tag(key.assignment, standing.student, item)}"
                f"-{answer_tag(standing.record, item)}",
            )
            for standing, items in wanted
            if item in items
        ]
        rows += [some[i] for i in side_by_side([row.answer for row in some])]
    return rows


def _notes(standing: Standing, item: str, wording: Wording) -> Iterator[str]:
    mark, record = standing.marks[item], standing.record
    if mark.doubt:
        yield f"Mark this again: it {mark.doubt}."
    if mark.comment:
        yield f"Earlier comment: {mark.comment}"
    if verdict := record.result.exercises.get(item):
        yield f"The grader gave {verdict.score:g}. Leave the mark empty to let that stand."
        about_it = [w for w in record.result.warnings if w.values.get("name") == item]
        yield "\n".join(map(wording.say, about_it)) or describe(
            item, verdict, wording, None, wrap=False
        )
    if item in record.other_text and record.work.get(item):
        yield f"{ALSO_WRITTEN}\n{record.other_text[item]}"
