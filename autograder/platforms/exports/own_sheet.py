"""`--format roster`: fill one column of the instructor's own sheet, and leave the rest alone."""

import codecs
import io
import re
from collections.abc import Mapping, Sequence

from autograder.instructor.spreadsheet import Grid, as_number, read_number, squashed
from autograder.key import Key
from autograder.platforms.exports.class_list import Line
from autograder.platforms.exports.marks_file import Marks, choose_column, for_column
from autograder.platforms.exports.roster import KNOWN, Roster
from autograder.wording import Refusal

POINTS = r"(?P<most>\d(?:[\d.,\s]*\d)?)"
STATED = r"(?:out of|max(?:imum)?\.?|满分|总分|(?<!\d\d)(?<! \d)/)"
UNIT = r"(?:分制?|pts\.?|points|marks)"
# What follows a column's title, in Blackboard's sheet, in Brightspace's, and as people write it.
MAXIMA = (
    rf"\s*\[Total Pts: (?P<kind>up to )?{POINTS} ?(?P<display>[^\]]*)\].*",
    rf"(?: Points Grade)?\s*<Numeric MaxPoints:{POINTS}.*",
    r" Points Grade$(?P<most>)",
    rf"\s*[(（\[]\s*{STATED}?[:：\s]*{POINTS}\s*{UNIT}?\s*[)）\]]$",
    rf"[\s,，]*{STATED}[:：\s]*{POINTS}\s*{UNIT}?$",
)


def own_sheet(
    key: Key, lines: Sequence[Line], roster: Roster | None, column: str
) -> tuple[bytes, Marks]:
    if not roster:
        raise Refusal("Give the sheet to fill as --roster: a platform's gradebook, or your own.")
    table = roster.table
    if roster.kind != "list":
        raise Refusal(f"{table.file} is {roster.kind.title()}'s. Use --format {roster.kind}.")
    headings = {at: split_heading(heading) for at, heading in enumerate(table.header)}
    titles = {at: title for at, (title, _) in headings.items() if squashed(title) not in KNOWN}
    if not titles:
        raise Refusal(f"{table.file} has no column for marks. Add one headed {key.assignment}.")
    at = choose_column(table, titles, key.assignment, column)
    heading, stated = table.header[at], headings[at][1]
    if stated.get("kind") or stated.get("display", "").lower() not in ("", "score"):
        raise Refusal(f'"{heading}" takes no points. On Blackboard, set its display to Score.')
    most = read_number(stated.get("most", ""), grouped=True)
    marks = for_column(key, lines, table, at, most, "the sheet")
    fill = _in_workbook if table.grid.sheet else _in_text
    return fill(table.grid, table.places[at], marks.by_row()), marks


def split_heading(heading: str) -> tuple[str, dict[str, str]]:
    """A column's title, and what the rest of its heading states."""
    for pattern in MAXIMA:
        if found := re.search(pattern, heading, re.I):
            return heading[: found.start()], found.groupdict("")
    return heading, {}


def _in_workbook(grid: Grid, column: int, marks: Mapping[int, float]) -> bytes:
    from openpyxl import load_workbook  # slow to import, and most runs read no workbook

    book, content = load_workbook(io.BytesIO(grid.content), rich_text=True), io.BytesIO()
    for row, mark in marks.items():
        try:
            book[grid.sheet].cell(row, column + 1, mark)
        except AttributeError:
            raise Refusal(f"Row {row} has a merged cell in that column. Unmerge it.") from None
    book.save(content)
    return content.getvalue()


def _in_text(grid: Grid, column: int, marks: Mapping[int, float]) -> bytes:
    """Every other byte stays: the encoding, the separator, the quotes and the line ends."""
    utf16 = "utf_16_be" if grid.content.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
    encoding, separator = utf16 if grid.encoding == "utf_16" else grid.encoding, grid.separator
    cell = rf'(?:\ufeff? *"(?:[^"]|"")*+"|[^{separator}\r\n]*+)'
    records = re.findall(
        rf"({cell}(?:[{separator}]{cell})*+)(\r\n?|\n|\Z)", grid.content.decode(encoding)
    )
    for row, mark in marks.items():
        record, end = records[row - 1]
        cells = re.findall(rf"({cell})[{separator}]", record + separator)
        cells += [""] * (column + 1 - len(cells))
        # Where cells are parted by semicolons, a comma is the decimal sign.
        number = as_number(mark).replace(".", "," if separator == ";" else ".")
        cells[column] = f'"{number}"' if cells[column].startswith('"') else number
        records[row - 1] = separator.join(cells), end
    return "".join(record + end for record, end in records).encode(encoding)
