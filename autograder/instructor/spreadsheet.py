"""Read a table as spreadsheets save it, and write one that they open safely."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from autograder.wording import Refusal

Row = Sequence[str]
Cell = str | float | None

MOST_MEGABYTES = 20
MOST_UNPACKED_MEGABYTES = 200  # of a workbook, which is a zip
MOST_COLUMNS = 2000
MOST_TITLE_ROWS = 30
ENCODINGS = ["utf_8", "utf_16", "gb18030"]  # the last includes GBK
# A table of one column splits alike under each, and then its commas belong to the names.
SEPARATORS = "\t;,|"
XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how such files begin
SAVE_AGAIN = 'Download it again, or save it from your spreadsheet as .xlsx or "CSV UTF-8".'
NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
# Where a spreadsheet expects semicolons, it starts a cell after each one, whatever the quotes.
FORMULA = re.compile(r"^(?=\s*[-+=@－＋＝＠]|[\t\r])|(?<=;)(?=[-+=@])")


@dataclass(frozen=True)
class Grid:
    """One way to see a file as rows: a sheet of a workbook, or text split at one separator."""

    content: bytes
    rows: Mapping[int, Row]  # those that are not empty, by their number in a spreadsheet
    sheet: str = ""
    encoding: str = ""
    separator: str = ""
    broken: str = ""  # why the reading stopped early, if it did


@dataclass(frozen=True)
class Table:
    file: str
    header: Row
    rows: Mapping[int, Row]  # by their number in a spreadsheet, and as wide as the header
    grid: Grid
    places: Sequence[int]  # of the header's columns in the grid, which may also have untitled ones

    def columns(self, *titles: str) -> list[int]:
        """In the order of `titles`, whatever their letter case, spaces and punctuation."""
        own = [squashed(title) for title in self.header]
        return [i for title in map(squashed, titles) for i, one in enumerate(own) if one == title]

    def column(self, *titles: str) -> int | None:
        return next(iter(self.columns(*titles)), None)

    def fault(self, row: int, text: str) -> Refusal:
        return Refusal(f"{self.file}, row {row}: {text}")


def words(text: str) -> list[str]:
    """In lower case. Marks such as Thai's and Devanagari's vowels belong to their words."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()


def squashed(text: str) -> str:
    return "".join(words(text))


def read_table(
    path: Path, rate: Callable[[Row, Row], int], *, may_be_empty: bool = False
) -> Table | None:
    """From CSV or .xlsx. The header is the row that `rate(row, next row)` likes best, if any.

    Of a workbook's sheets, the one that was open is read if it has a header, or else the first.
    """
    content = _content(path)
    grids = list((_sheets if content.startswith(XLSX) else _splits)(content, path.name))
    headers = [
        ((rating, sum(bool(cell.strip()) for cell in row)), grid, number)
        for grid in grids
        for (number, row), (_, below) in pairwise(
            [*islice(grid.rows.items(), MOST_TITLE_ROWS + 2), *[(0, ())] * may_be_empty]
        )
        if (rating := rate(row, below))
    ]
    if not headers:
        return None
    on_one_sheet = (found for found in headers if found[1].sheet == headers[0][1].sheet)
    _, grid, top = max(on_one_sheet, key=lambda found: found[0])
    file = f'{path.name} (sheet "{grid.sheet}")' if grid.sheet and grids[1:] else path.name
    if grid.broken:
        raise Refusal(f"{file}, {grid.broken}")
    header = grid.rows[top]
    titled = [i for i, title in enumerate(header) if title.strip()]
    if len(titled) > MOST_COLUMNS:
        raise Refusal(f"{file} has more than {MOST_COLUMNS} columns.")
    rows = {}
    for number, row in grid.rows.items():
        if number <= top or row == header:
            continue
        if grid.separator and any(cell.strip() for cell in row[len(header) :]):
            raise Refusal(
                f"{file}, row {number}: there are more cells than headers. "
                f"A cell that holds {grid.separator!r} needs quotation marks around it."
            )
        rows[number] = [row[i] if i < len(row) else "" for i in titled]
    return Table(file, [header[i].strip() for i in titled], rows, grid, titled)


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    if path.stat().st_size > MOST_MEGABYTES * 2**20:
        raise Refusal(f"{path.name} is over the limit of {MOST_MEGABYTES} MB for a table.")
    if (content := path.read_bytes()).startswith(XLS):
        raise Refusal(f"{path.name} is an old .xls workbook, or has a password. {SAVE_AGAIN}")
    return content


def _splits(content: bytes, file: str) -> Iterator[Grid]:
    decoded = from_bytes(content, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if decoded is None:
        raise Refusal(f"{file} is not in the encoding UTF-8, UTF-16 or GBK. {SAVE_AGAIN}")
    csv.field_size_limit(MOST_MEGABYTES * 2**20)  # Moodle's feedback can hold whole pictures
    for separator in SEPARATORS:
        lines = io.StringIO(str(decoded), newline="")
        reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
        rows: dict[int, Row] = {}
        number, broken = 0, ""
        try:
            for number, row in enumerate(reader, 1):
                if any(cell.strip() for cell in row):
                    rows[number] = row
        except csv.Error:
            broken = f"row {number + 1}: a quotation mark is out of place, or is never closed."
        yield Grid(content, rows, "", decoded.encoding, separator, broken)


def _sheets(content: bytes, file: str) -> Iterator[Grid]:
    from openpyxl import load_workbook  # slow to import, and most runs read no workbook

    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).filelist)
        if unpacked > MOST_UNPACKED_MEGABYTES * 2**20:
            raise ValueError(f"it unpacks to over the limit of {MOST_UNPACKED_MEGABYTES} MB")
        with warnings.catch_warnings(action="ignore"):  # of styles, which are not read
            book: Any = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in sorted(book.worksheets, key=lambda sheet: sheet is not book.active):
                sheet.reset_dimensions()  # some programs state the size wrongly
                cut = (row[: MOST_COLUMNS + 1] for row in sheet.iter_rows())
                rows = enumerate(([*map(_shown, row)] for row in cut), 1)
                kept = {number: row for number, row in rows if any(map(str.strip, row))}
                yield Grid(content, kept, sheet.title)
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise Refusal(
            f"{file} cannot be read as an .xlsx workbook ({error}). {SAVE_AGAIN}"
        ) from None


def _shown(cell: Any) -> str:
    """As a spreadsheet shows it, so that 50% is not taken for 0.5. It keeps 15 digits."""
    if isinstance(cell.value, int | float) and not isinstance(cell.value, bool):
        return f"{cell.value:%}" if "%" in cell.number_format else f"{cell.value:.15G}"
    return "" if cell.value is None else str(cell.value)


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
