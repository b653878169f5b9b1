"""Write a marking sheet as a workbook or as CSV. A marker needs nothing else."""

import io
import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from autograder.instructor.marking_sheet.rows import Row
from autograder.instructor.questions import Question
from autograder.instructor.spreadsheet import Cell, as_cell, csv_bytes

# Each column's heading, and its width in characters.
COLUMNS = {
    "student": 15,
    "item": 20,
    "answer": 72,
    "mark": 10,
    "out of": 11,
    "comment": 28,
    "tag": 24,  # hidden, and not last, so that it is sorted along with the rest
    "look for": 62,
}
GUIDE_COLUMNS = {"item": 24, "question": 50, "model answer": 70, "rubric": 55}
HOW_TO = (
    "Fill in the yellow cells of the sheet Marking, save, and send the file back. "
    "You may sort and filter it, and leave rows empty. The student reads your comment."
)
LONGEST_CELL, TALLEST_ROW = 32_767, 409  # Excel's limits, in characters and in points
LINE_HEIGHT = 15


def _values(row: Row) -> list[Cell]:
    return [row.student, row.item, row.answer, None, row.out_of, None, row.tag, row.look_for]


def as_csv(rows: Sequence[Row], questions: Mapping[str, Question]) -> bytes:
    """The question and its model answer are on the first of its rows."""
    table: list[Sequence[Cell]] = [[*COLUMNS, "question", "model answer"]]
    unseen = {id: [question.text, question.model_answer] for id, question in questions.items()}
    table += [[*_values(row), *unseen.pop(row.item, ["", ""])] for row in rows]
    return csv_bytes(map(as_cell, row) for row in table)


def as_workbook(rows: Sequence[Row], questions: Mapping[str, Question]) -> bytes:
    book = Workbook(write_only=True)
    for style in _styles():
        book.add_named_style(style)

    sheet = _new_sheet(book, "Marking", COLUMNS)
    sheet.auto_filter.ref = f"A1:H{len(rows) + 1}"
    for number, row in enumerate(rows, 2):
        answer = "text" if row.item in questions else "code"
        styles = ["text", "text", answer, "to fill", "text", "to fill", "aside", "aside"]
        _append(sheet, number, _values(row), styles, COLUMNS)
    if rows:
        sheet.data_validations.append(_marks_in_range(len(rows)))

    guide = _new_sheet(book, "Guide", GUIDE_COLUMNS)
    items = [item for item, _ in groupby(row.item for row in rows) if item in questions]
    lines = [[item, *map(_unwrapped, vars(questions[item]).values())] for item in items]
    for number, line in enumerate([*lines, ["How to mark", HOW_TO, "", ""]], 2):
        _append(guide, number, line, ["text"] * len(line), GUIDE_COLUMNS)

    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _unwrapped(text: str) -> str:
    """A catalogue's paragraphs, without the line breaks that only keep its file narrow."""
    paragraphs = text.split("\n\n")
    return "\n\n".join(p if p.startswith("- ") else p.replace("\n", " ") for p in paragraphs)


def _styles() -> list[NamedStyle]:
    def style(name: str, font: Font, colour: str = "") -> NamedStyle:
        return NamedStyle(
            name,
            font,
            PatternFill("solid", colour) if colour else PatternFill(),
            Border(bottom=Side("thin", "D1D5DB")),
            Alignment(horizontal="left", vertical="top", wrap_text=True, indent=1),
        )

    return [
        style("titles", Font("Calibri", 11, bold=True, color="FFFFFF"), "1F2937"),
        style("text", Font("Calibri", 11)),
        style("code", Font("Consolas", 9)),
        style("to fill", Font("Calibri", 11), "FEF9C3"),
        style("aside", Font("Calibri", 10, color="4B5563")),
    ]


def _new_sheet(book: Workbook, title: str, columns: Mapping[str, int]) -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    for number, (heading, width) in enumerate(columns.items(), 1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width, column.hidden = width, heading == "tag"
    _append(sheet, 1, [*columns], ["titles"] * len(columns), columns)
    return sheet


def _append(
    sheet: Any,
    number: int,
    values: Sequence[Cell],
    styles: Sequence[str],
    columns: Mapping[str, int],
) -> None:
    cells, lines = [], 1
    for value, style, width in zip(values, styles, columns.values(), strict=True):
        if isinstance(value, str):
            value = ILLEGAL_CHARACTERS_RE.sub("", value).translate({0xFFFE: None, 0xFFFF: None})
            lines = max(lines, _lines(value, width))
        cell = WriteOnlyCell(sheet, value[:LONGEST_CELL] if isinstance(value, str) else value)
        cell.style = style
        if cell.data_type in ("f", "e"):  # text that looks like a formula or an error
            cell.data_type, cell.quotePrefix = "s", True
        cells.append(cell)
    # Not every spreadsheet fits a row to its text by itself.
    sheet.row_dimensions[number].height = min(LINE_HEIGHT * lines + 4, TALLEST_ROW)
    sheet.append(cells)


def _lines(text: str, width: int) -> int:
    # In GBK a Chinese character takes two bytes, as on the screen it takes two columns.
    lengths = (len(line) for line in text.encode("gbk", "replace").split(b"\n"))
    return sum(math.ceil(length / width) or 1 for length in lengths)


def _marks_in_range(rows: int) -> DataValidation:
    """A warning and no more, so that a marker is never locked out of a cell."""
    rule = DataValidation("decimal", "0", "$E2", operator="between", allow_blank=True)
    rule.showErrorMessage, rule.errorStyle = True, "warning"
    rule.error = "A mark is a number from 0 to the one in the next column."
    rule.add(f"D2:D{rows + 1}")
    return rule
