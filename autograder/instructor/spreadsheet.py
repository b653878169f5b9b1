"""Read a table as spreadsheets save it, and write one that they open safely."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from autograder.wording import Refusal

Row = Sequence[str]
Cell = str | float | None

MOST_MEGABYTES = 20
MOST_COLUMNS = 2000
MOST_TITLE_ROWS = 30
# A table of one column splits alike under each, and then its commas belong to the names.
SEPARATORS = "\t;,|"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
SAVE_AGAIN = 'Download it again, or save it from your spreadsheet as "CSV UTF-8".'
NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
# Where a spreadsheet expects semicolons, it starts a cell after each one, whatever the quotes.
FORMULA = re.compile(r"^(?=\s*[-+=@－＋＝＠]|[\t\r])|(?<=;)(?=[-+=@])")


@dataclass(frozen=True)
class Table:
    file: str
    header: Row
    rows: Mapping[int, Row]  # by their number in a spreadsheet, and as wide as the header

    def columns(self, *titles: str) -> list[int]:
        """In the order of `titles`, whatever their letter case, spaces and punctuation."""
        own = [squashed(title) for title in self.header]
        return [i for title in titles for i, found in enumerate(own) if found == squashed(title)]

    def column(self, *titles: str) -> int | None:
        return next(iter(self.columns(*titles)), None)

    def fault(self, row: int, text: str) -> Refusal:
        return Refusal(f"{self.file}, row {row}: {text}")


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def squashed(text: str) -> str:
    return "".join(words(text))


def read_table(path: Path, rate: Callable[[Row, Row], int]) -> Table | None:
    """The header is the row that `rate(row, next row)` likes best. None if it likes none."""
    text = _text(path)
    splits = {separator: _split(text, separator) for separator in SEPARATORS}
    candidates = [
        ((rate(row, below), sum(bool(cell.strip()) for cell in row)), separator, number)
        for separator, (rows, _) in splits.items()
        for (number, row), (_, below) in pairwise(list(rows.items())[: MOST_TITLE_ROWS + 2])
    ]
    best = max(candidates, key=lambda candidate: candidate[0], default=None)
    if not best or not best[0][0]:
        return None
    _, separator, top = best
    rows, broken = splits[separator]
    if broken:
        raise Refusal(f"{path.name}, {broken}")
    header = rows[top]
    titled = [i for i, title in enumerate(header) if title.strip()]
    if len(titled) > MOST_COLUMNS:
        raise Refusal(f"{path.name} has more than {MOST_COLUMNS} columns.")
    table = {}
    for number, row in rows.items():
        if number <= top or row == header:
            continue
        if any(cell.strip() for cell in row[len(header) :]):
            raise Refusal(
                f"{path.name}, row {number}: there are more cells than headers. "
                f"A cell that holds {separator!r} needs quotation marks around it."
            )
        table[number] = [row[i] if i < len(row) else "" for i in titled]
    return Table(path.name, [header[i].strip() for i in titled], table)


def _text(path: Path) -> str:
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    if path.stat().st_size > MOST_MEGABYTES * 2**20:
        raise Refusal(f"{path.name} is over the limit of {MOST_MEGABYTES} MB for a roster.")
    content = path.read_bytes()
    if content.startswith(WORKBOOKS):
        raise Refusal(f"{path.name} is a workbook (.xlsx, .xls, .ods) or a zip. {SAVE_AGAIN}")
    try:
        return content.decode(json.detect_encoding(content))  # UTF-8, or UTF-16 by its BOM
    except UnicodeDecodeError:
        raise Refusal(f"{path.name} is not in the UTF-8 encoding. {SAVE_AGAIN}") from None


def _split(text: str, separator: str) -> tuple[dict[int, Row], str]:
    """The rows that are not empty, and why the reading stopped early, if it did."""
    rows: dict[int, Row] = {}
    number = 0
    csv.field_size_limit(MOST_MEGABYTES * 2**20)  # Moodle's feedback can hold whole pictures
    lines = io.StringIO(text, newline="")
    try:
        reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
        for number, row in enumerate(reader, 1):
            if any(cell.strip() for cell in row):
                rows[number] = row
    except csv.Error:
        return rows, f"row {number + 1}: a quotation mark is out of place, or is never closed."
    return rows, ""


def read_number(cell: str, *, grouped: bool) -> float | None:
    """In any locale. "1,000" is a thousand only from a platform that writes `grouped` digits."""
    thousands = r"[.,](?=\d{3}(?!\d))" if grouped else r"[.,](?=\d{3}[.,])"
    plain = re.sub(rf"[\s'’]|{thousands}", "", cell)
    return float(plain.replace(",", ".")) if NUMBER.fullmatch(plain) else None


def as_text(cell: str) -> str:
    """With an apostrophe before anything that a spreadsheet would run as a formula."""
    return cell if cell == "-" or NUMBER.fullmatch(cell) else FORMULA.sub("'", cell)


def as_number(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def as_cell(cell: Cell) -> str:
    return as_text(cell) if isinstance(cell, str) else "" if cell is None else as_number(cell)


def csv_bytes(rows: Iterable[Iterable[str]]) -> bytes:
    """Without the byte-order mark Excel garbles Chinese. Canvas and Moodle both allow it."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")
