"""The three tables of marks: the kit's own, Canvas's import file and Moodle's worksheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape, unescape

from autograder.instructor.spreadsheet import Cell, Table, as_number, read_number, squashed
from autograder.key import Key
from autograder.platforms.classlist import Line
from autograder.platforms.labels import naming
from autograder.platforms.roster import GRADE, MAXIMUM, Roster, is_points_row, last_modified_column
from autograder.result import explain
from autograder.selfcheck.terminal import headline
from autograder.wording import Refusal, Wording

CANVAS_COLUMNS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
CANVAS_TITLE = re.compile(r"(.*) \(\d+\)")
# All that a column's title may say besides the assignment's name.
SUBTITLES = ("", "linearregression", "线性回归")


@dataclass(frozen=True)
class Sheet:
    rows: Sequence[Sequence[Cell]]
    included: Sequence[Line]
    notices: Sequence[str] = field(default_factory=list)


def plain_sheet(key: Key, lines: Sequence[Line]) -> Sheet:
    parts = [*key.exercises, *key.questions]
    header = ["student", "name", "roster_id", "total", "max_score", "late_penalty", "late"]
    header += ["why_blank", *parts, *(f"{name} mistakes" for name in key.exercises)]

    def row(line: Line) -> list[Cell]:
        standing = line.standing
        late = (standing and standing.seconds_late) or (line.origin and line.origin.late)
        roster_id = line.member.id if line.member else ""
        cells: list[Cell] = [line.student, line.name, roster_id, line.total, key.max_score]
        cells += [(standing and standing.penalty) or None, "late" if late else "", line.blank]
        if standing and not (standing.record.result.problem and standing.waiting):
            cells += [None if p in standing.waiting else standing.marks[p].score for p in parts]
            verdicts = standing.record.result.exercises.values()
            cells += [" ".join(finding.id for finding in v.mistakes) for v in verdicts]
        return cells + [None] * (len(header) - len(cells))

    return Sheet([header, *map(row, lines)], lines)


def canvas_sheet(key: Key, lines: Sequence[Line], roster: Roster | None, column: str) -> Sheet:
    """Only this assignment's column, and only rows with a mark: a blank erases what Canvas has."""
    if roster and roster.kind == "moodle":
        raise Refusal(f"{roster.table.file} is Moodle's worksheet. Use --format moodle.")
    table = roster.table if roster and roster.kind == "canvas" else None
    at = _canvas_column(key.assignment, table, column) if table else None
    if table and at is not None:
        title, most = table.header[at], _points_possible(table, at) or key.max_score
        notices = [f'They fill the column "{title}".']
    else:
        title, most = column or key.assignment, key.max_score
        notices = [f'They are in a column "{title}". Canvas asks which that is, if it has none.']
    copied = [table.column(name) if table else None for name in CANVAS_COLUMNS[2:]]
    rows: list[list[Cell]] = [[*CANVAS_COLUMNS, title], ["Points Possible", "", "", "", "", most]]
    included, replaced = [], []
    for line in lines:
        id = (line.member and line.member.platform_id) or line.canvas_id
        if not id or (roster and not line.member):
            continue
        own = table.rows[line.member.row] if table and line.member else None
        *others, held = [own[i].strip() if own and i is not None else "" for i in (*copied, at)]
        if held.upper() == "EX":
            line = replace(line, blank="excused on Canvas")
        if (mark := _scaled(line, key, most)) is not None:
            rows.append([line.name or line.student, id, *others, mark])
            if read_number(held, grouped=True) not in (None, round(mark, 2)):
                replaced.append(f"{line.name} ({held})")
        included.append(line)
    if not any(line.origin or line.standing for line in included):
        raise Refusal(
            "Nobody who handed in could be matched to a Canvas ID. Give this course's gradebook "
            "export from Canvas as --roster. After anonymous marking, download and grade again."
        )
    if replaced:
        notices.append(f"Canvas has another mark, which this file replaces: {'; '.join(replaced)}.")
    return Sheet(rows, included, notices + _scale_notice(key, most, "Canvas"))


def _canvas_column(assignment: str, table: Table, asked: str) -> int | None:
    """Canvas heads a column "Title (id)", and makes a new assignment for any other heading."""
    matches = enumerate(map(CANVAS_TITLE.fullmatch, table.header))
    titles = {at: match[1] for at, match in matches if match}
    pattern = naming(assignment)
    if asked:
        near = [*titles]
        plain = [
            at for at in near if squashed(asked) in map(squashed, (titles[at], table.header[at]))
        ]
    else:
        near = [at for at, title in titles.items() if pattern.search(title)]
        plain = [at for at in near if squashed(pattern.sub("", titles[at])) in SUBTITLES]
    if len(plain) == 1:
        return plain[0]
    if not plain and (asked == assignment or not (asked or near)):
        return None
    choices = "".join(f'\n  --column "{table.header[at]}"' for at in plain or titles)
    new = "" if plain else f"\n  --column {assignment}, for a new assignment"
    raise Refusal(
        f"No one column of {table.file} is plainly {asked or assignment}. Choose:{choices}{new}"
    )


def _points_possible(table: Table, at: int) -> float | None:
    cell = next((row[at].strip() for row in table.rows.values() if is_points_row(row)), "")
    if (points := read_number(cell, grouped=True)) is None and cell:
        raise Refusal(f'{table.file}: Points Possible, "{cell}", is no number. Export it again.')
    return points


def moodle_sheet(key: Key, lines: Sequence[Line], roster: Roster | None, wording: Wording) -> Sheet:
    """Moodle's headers are in the instructor's language, so their own worksheet is filled in."""
    if not roster or roster.kind != "moodle":
        raise Refusal(
            "Give Moodle's grading worksheet as --roster. It is under the assignment's grading "
            'actions, once "Offline grading worksheet" is on in its feedback types.'
        )
    table = roster.table
    grade, feedback, most = _moodle_columns(table)
    notices = [] if most else [f"{table.file} states no maximum grade, so nothing was scaled."]
    most = most or key.max_score
    included = [line for line in lines if line.member]
    if not any(line.origin or line.standing for line in included):
        raise Refusal(f"Nobody in {table.file} has handed in. Is it this assignment's worksheet?")
    rows: dict[int, list[Cell]] = {number: [*row] for number, row in table.rows.items()}
    for line in included:
        assert line.member
        row = rows[line.member.row]
        if (mark := _scaled(line, key, most)) is not None:
            row[grade] = mark
        text = _short_feedback(line, wording)
        if feedback is not None and text and not _by_hand(str(row[feedback]), key, wording):
            row[feedback] = escape(text, quote=False)  # Moodle reads it as HTML
    notices += _scale_notice(key, most, "Moodle")
    return Sheet([table.header, *rows.values()], included, notices)


def _by_hand(comment: str, key: Key, wording: Wording) -> bool:
    """Whether a comment in the worksheet is a person's, and no earlier export's."""
    text = unescape(re.sub(r"<[^>]*>", "", comment)).strip()
    exported = re.match(rf"[\d.]+/{as_number(key.max_score)}( \||$)", text)
    return bool(text) and not exported and not text.endswith(wording("feedback.tell"))


def _moodle_columns(table: Table) -> tuple[int, int | None, float | None]:
    """Where the grade and the comments go, and the maximum grade if the worksheet states it.

    Where their names are unknown, the maximum comes right after the grade, and the comments last.
    """

    def stated_maximum(at: int) -> float | None:
        cells = {row[at] for row in table.rows.values() if row[at]}
        return read_number(cells.pop(), grouped=False) if len(cells) == 1 else None

    modified, grade = last_modified_column(table), table.column(*GRADE)
    if table.column("Scale") is not None:
        raise Refusal(f"{table.file} is graded on a scale. Set the assignment's grade to points.")
    if grade is None:
        maxima = [at for at in range(2, modified or 0) if stated_maximum(at)]
        if not maxima:
            raise Refusal(f"{table.file} has no column of grades that are given in points.")
        grade = maxima[-1] - 1
    maximum = next(iter(table.columns(*MAXIMUM)), grade + 1)
    most = stated_maximum(maximum) if maximum < len(table.header) else None
    feedback = table.column("Feedback comments")
    last = len(table.header) - 1
    if feedback is None and modified == last - 1 and last not in (grade, maximum):
        feedback = last
    return grade, feedback, most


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


def _scaled(line: Line, key: Key, most: float) -> float | None:
    """Full marks here are full marks there, whatever the platform counts to."""
    return None if line.total is None else line.total * most / (key.max_score or 1)


def _scale_notice(key: Key, most: float, platform: str) -> list[str]:
    ours, theirs = as_number(key.max_score), as_number(most)
    return [f"Marks out of {ours} were scaled to {platform}'s {theirs}."] * (ours != theirs)
