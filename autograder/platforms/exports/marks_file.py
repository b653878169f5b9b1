"""The kit's own table of marks, and what the formats that fill a platform's column share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.instructor.spreadsheet import (
    Cell,
    Table,
    as_cell,
    as_number,
    csv_bytes,
    read_number,
    squashed,
)
from autograder.key import Key
from autograder.platforms.downloads.labels import assignment_pattern
from autograder.platforms.exports.class_list import Line
from autograder.wording import Refusal

# All that a column's title may say besides the assignment's name.
SUBTITLES = ("", "linearregression", "线性回归", "成绩")
NO_GROUPS = "A group's mark cannot go to its members, unless the roster has a column Group."
EMPTY = ("", "needsgrading")
EXCUSED = ("ex", "excused", "exempt", "exempted")


@dataclass(frozen=True)
class Marks:
    """What an export holds, and what to say of it."""

    included: Sequence[Line]
    left_out: Sequence[Line]
    most: float  # what they are out of
    notices: Sequence[str] = ()

    def by_row(self) -> dict[int, float]:
        marks = ((line, line.mark_out_of(self.most)) for line in self.included)
        return {row: mark for line, mark in marks if mark is not None for row in line.rows}


def as_csv(rows: Iterable[Iterable[Cell]]) -> bytes:
    return csv_bytes(map(as_cell, row) for row in rows)


def plain_file(key: Key, lines: Sequence[Line]) -> tuple[bytes, Marks]:
    """Each student's total, and their marks and mistakes for each exercise."""
    parts = [*key.exercises, *key.questions]
    header = ["student", "name", "roster_id", "total", "max_score", "late_penalty", "late"]
    header += ["why_blank", *parts, *(f"{name} mistakes" for name in key.exercises)]

    def row(line: Line) -> list[Cell]:
        standing = line.standing
        late = (standing and standing.seconds_late) or line.origin.late
        roster_id = line.listed.id if line.listed else ""
        cells: list[Cell] = [line.student.id, line.name, roster_id, line.total, key.max_score]
        cells += [(standing and standing.penalty) or None, "late" if late else "", line.blank]
        if standing and not (standing.record.result.problem and standing.waiting):
            cells += [None if p in standing.waiting else standing.marks[p].score for p in parts]
            verdicts = standing.record.result.exercises.values()
            cells += [" ".join(finding.id for finding in v.mistakes) for v in verdicts]
        return cells + [None] * (len(header) - len(cells))

    return as_csv([header, *map(row, lines)]), Marks(lines, [], key.max_score)


def choose_column(table: Table, titles: Mapping[int, str], assignment: str, asked: str) -> int:
    """`titles` are headings without the platform's additions. Refuses unless just one fits."""
    pattern = assignment_pattern(assignment)

    def fits(at: int) -> bool:
        if asked:
            return squashed(asked) in map(squashed, (titles[at], table.header[at]))
        return (
            bool(pattern.search(titles[at])) and squashed(pattern.sub("", titles[at])) in SUBTITLES
        )

    found = [at for at in titles if table.header[at] == asked] or [*filter(fits, titles)]
    if len(found) != 1:
        choices = "".join(f'\n  --column "{table.header[at]}"' for at in found or titles)
        raise Refusal(
            f"No one column of {table.file} is plainly {asked or assignment}. Choose:{choices}"
        )
    return found[0]


def for_column(
    key: Key, lines: Sequence[Line], table: Table, at: int, most: float | None, place: str
) -> Marks:
    """The marks for a roster's column, whose maximum is `most`. The excused get none."""
    notices = [f'They fill the column "{table.header[at]}".']
    if not most:
        notices.append(f"{table.file} states no maximum for it, so nothing was scaled.")
    elif most != key.max_score:
        ours, theirs = as_number(key.max_score), as_number(most)
        notices.append(f"Marks out of {ours} were scaled to {place}'s {theirs}.")
    most, included, replaced = most or key.max_score, [], []
    for line in (line for line in lines if line.rows):
        held = table.rows[line.rows[0]][at].strip()
        numbers = read_number(held, grouped=True), read_number(held, grouped=False)
        if squashed(held) in EXCUSED:
            line = replace(line, blank=f"excused on {place}")
        elif (
            line.total is not None
            and squashed(held) not in EMPTY
            and line.mark_out_of(most) not in numbers
        ):
            replaced.append(f"{line.name or line.student.id} ({held})")
        included.append(line)
    if not any(line.handed_in for line in included):
        which = "this assignment's worksheet" if place == "Moodle" else "this class's"
        raise Refusal(f"No work fits a row of {table.file}. Is it {which}? {NO_GROUPS}")
    if replaced:
        start = place[0].upper() + place[1:]
        notices.append(
            f"{start} has another mark, which this file replaces: {'; '.join(replaced)}."
        )
    return Marks(included, [line for line in lines if not line.rows], most, notices)
