"""The three tables of marks: the kit's own, Canvas's import file and Moodle's worksheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

from autograder.key import Key
from autograder.platforms.classlist import Line
from autograder.platforms.downloads import naming
from autograder.platforms.roster import GRADE, Roster, is_points_row, last_modified_column
from autograder.platforms.spreadsheet import NUMBER, Cell, Table, as_number
from autograder.result import explain
from autograder.terminal import headline
from autograder.wording import Refusal, Wording

CANVAS_COLUMNS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")


@dataclass(frozen=True)
class Sheet:
    rows: Sequence[Sequence[Cell]]
    included: Sequence[Line]
    notices: Sequence[str] = field(default_factory=list)


def plain_sheet(key: Key, lines: Sequence[Line]) -> Sheet:
    parts = [*key.exercises, *key.questions]
    header = ["student", "name", "total", "max_score", "late_penalty", "late", "why_blank", *parts]
    header += [f"{name} mistakes" for name in key.exercises]

    def row(line: Line) -> list[Cell]:
        standing = line.standing
        late = (standing and standing.seconds_late) or (line.origin and line.origin.late)
        cells: list[Cell] = [line.student, line.name, line.total, key.max_score]
        cells += [(standing and standing.penalty) or None, "late" if late else "", line.blank]
        if standing and not (standing.record.result.problem and standing.waiting):
            cells += [None if p in standing.waiting else standing.marks[p].score for p in parts]
            verdicts = standing.record.result.exercises.values()
            cells += [" ".join(finding.id for finding in v.mistakes) for v in verdicts]
        return cells + [None] * (len(header) - len(cells))

    return Sheet([header, *map(row, lines)], lines)


def canvas_sheet(key: Key, lines: Sequence[Line], roster: Roster | None) -> Sheet:
    """Only this assignment's column, so that an import cannot undo a change to any other."""
    if roster and roster.kind == "moodle":
        raise Refusal(f"{roster.table.file} is Moodle's worksheet. Use --format moodle.")
    table = roster.table if roster and roster.kind == "canvas" else None
    title, most = _canvas_column(key, table) if table else (key.assignment, key.max_score)
    copied = [table.column(name) if table else None for name in CANVAS_COLUMNS[2:]]
    rows: list[list[Cell]] = [[*CANVAS_COLUMNS, title], ["Points Possible", "", "", "", "", most]]
    included = []
    for line in lines:
        id = (line.member and line.member.platform_id) or line.canvas_id
        if id and (line.member or not roster):
            own = table.rows[line.member.row] if table and line.member else None
            others = [own[at] if own and at is not None else "" for at in copied]
            rows.append([line.name or line.student, id, *others, _scaled(line, key, most)])
            included.append(line)
    if not any(line.origin or line.standing for line in included):
        raise Refusal(
            "Nobody who handed in could be matched to a Canvas ID. Give this course's gradebook "
            "export from Canvas as --roster. After anonymous marking, download and grade again."
        )
    return Sheet(rows, included, _scale_notice(key, most, "Canvas"))


def _canvas_column(key: Key, table: Table) -> tuple[str, float]:
    """Canvas heads a column "Title (id)", and makes a new assignment for any other heading."""
    named = [
        at
        for at, title in enumerate(table.header)
        if (found := re.fullmatch(r"(.*) \(\d+\)", title))
        and naming(key.assignment).search(found[1])
    ]
    if len(named) > 1:
        titles = ", ".join(table.header[at] for at in named)
        raise Refusal(f"{table.file} has several columns for {key.assignment}: {titles}. Keep one.")
    if not named:
        return key.assignment, key.max_score
    points = next((row[named[0]] for row in table.rows.values() if is_points_row(row)), "")
    return table.header[named[0]], _number(points) or key.max_score


def moodle_sheet(key: Key, lines: Sequence[Line], roster: Roster | None, wording: Wording) -> Sheet:
    """Moodle's headers are in the instructor's language, so their own worksheet is filled in."""
    if not roster or roster.kind != "moodle":
        raise Refusal(
            "Give Moodle's grading worksheet as --roster. It is under the assignment's grading "
            'actions, once "Offline grading worksheet" is on in its feedback types.'
        )
    table = roster.table
    grade, feedback, most = _moodle_columns(table)
    most = most or key.max_score
    included = [line for line in lines if line.member]
    if not any(line.origin or line.standing for line in included):
        raise Refusal(f"Nobody in {table.file} has handed in. Is it this assignment's worksheet?")
    rows: dict[int, list[Cell]] = {number: [*row] for number, row in table.rows.items()}
    for line in included:
        assert line.member
        rows[line.member.row][grade] = _scaled(line, key, most)
        if feedback is not None and (text := _short_feedback(line, wording)):
            rows[line.member.row][feedback] = escape(text, quote=False)  # Moodle reads it as HTML
    return Sheet([table.header, *rows.values()], included, _scale_notice(key, most, "Moodle"))


def _moodle_columns(table: Table) -> tuple[int, int | None, float | None]:
    """Where the grade and the comments go, and the maximum grade if the worksheet states it.

    In every language the maximum comes right after the grade, and the comments come last.
    """

    def stated_maximum(at: int) -> float | None:
        cells = {row[at] for row in table.rows.values() if row[at]}
        return _number(cells.pop()) if len(cells) == 1 else None

    modified, grade = last_modified_column(table), table.column(*GRADE)
    if table.column("Scale") is not None:
        raise Refusal(f"{table.file} is graded on a scale. Set the assignment's grade to points.")
    if grade is None:
        maxima = [at for at in range(2, modified or 0) if stated_maximum(at)]
        if not maxima:
            raise Refusal(f"{table.file} has no column of grades that are given in points.")
        grade = maxima[-1] - 1
    feedback = table.column("Feedback comments")
    if feedback is None and modified == len(table.header) - 2:
        feedback = modified + 1
    return grade, feedback, stated_maximum(grade + 1) if grade + 1 < len(table.header) else None


def _short_feedback(line: Line, wording: Wording) -> str:
    if not (standing := line.standing):
        return ""
    result = standing.record.result
    if result.problem and standing.waiting:
        return f"{wording.say(result.problem)} {wording('feedback.tell')}"
    if line.total is None:
        return ""
    parts = [f"{as_number(line.total)}/{as_number(standing.max_score)}"]
    if standing.penalty:
        parts.append(wording("feedback.penalty", penalty=as_number(standing.penalty)))
    for name, mark in standing.marks.items():
        said = [mark.comment] if mark.comment else []
        if (verdict := result.exercises.get(name)) and verdict.status != "passed":
            titles = [explain(finding, name, wording)[0] for finding in verdict.mistakes]
            said[:0] = titles or [headline(verdict, name, wording)]
        if said:
            parts.append(f"{name}: {', '.join(said)}")
    return " | ".join(parts)


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell.strip()) else None


def _scaled(line: Line, key: Key, most: float) -> float | None:
    """Full marks here are full marks there, whatever the platform counts to."""
    return None if line.total is None else line.total * most / (key.max_score or 1)


def _scale_notice(key: Key, most: float, platform: str) -> list[str]:
    ours, theirs = as_number(key.max_score), as_number(most)
    return [f"Marks out of {ours} were scaled to {platform}'s {theirs}."] * (ours != theirs)
