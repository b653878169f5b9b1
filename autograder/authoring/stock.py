"""The stock: the lessons, exercises and data that the kit ships, and that a course starts from.

A course records the stock that it last received in `solutions/stock.zip`. The difference between
that record and the course's files is exactly what the instructor has edited.
"""

import codecs
import io
import json
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from autograder import __version__
from autograder.selfcheck.built_homework import STOCK_COURSE
from autograder.wording import Refusal, refuse_newer_format

RECORD, ABOUT, FORMAT = "solutions/stock.zip", "about.json", 1
LANGUAGE_FILE = "solutions/language.txt"
# Release 0.1.0 kept no record in its courses, so the kit carries that one.
FIRST_RECORD = Path(__file__).with_name("stock-0.1.0.zip")


def plain(content: bytes) -> bytes:
    """Without what an editor changes unasked: a BOM, CRLF, and the newline at the end."""
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return content + b"\n" if content and not content.endswith(b"\n") else content


def installed_stock() -> dict[str, bytes]:
    """The installed kit's files, by their path in a course."""
    paths = [path for name in ("solutions", "data") for path in (STOCK_COURSE / name).rglob("*")]
    names = [path.relative_to(STOCK_COURSE).as_posix() for path in paths if path.is_file()]
    names = [n for n in names if n != LANGUAGE_FILE and not re.search(r"/(\.|__pycache__)", n)]
    names += [".gitignore", "nbgrader_config.py"]
    return {name: plain((STOCK_COURSE / name).read_bytes()) for name in sorted(names)}


def as_record(stock: Mapping[str, bytes], version: str = __version__) -> bytes:
    about = json.dumps({"format": FORMAT, "version": version}).encode()
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in {ABOUT: about, **stock}.items():
            archive.writestr(zipfile.ZipInfo(name), file, zipfile.ZIP_DEFLATED)  # with no date
    return content.getvalue()


def is_clone(course: Path) -> bool:
    """Whether the course is a copy of the kit itself, which git keeps up to date."""
    return course == STOCK_COURSE or (course / "autograder/authoring").is_dir()


def record_path(course: Path) -> Path:
    return course / RECORD if (course / RECORD).exists() else FIRST_RECORD


def recorded_stock(course: Path) -> dict[str, bytes]:
    """The stock that this course last received. Refuses that of a later release."""
    path = record_path(course)
    try:
        with zipfile.ZipFile(path) as archive:
            stock = {name: archive.read(name) for name in archive.namelist()}
        about = json.loads(stock.pop(ABOUT))
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise Refusal(f"{path} is damaged. Restore it from a backup of the course.") from error
    refuse_newer_format(path, about["format"], FORMAT)
    if _numbers_in(about["version"]) > _numbers_in(__version__):
        raise Refusal(
            f"This course has the lessons of a later release, {about['version']}, and this is "
            f"linreg {__version__}. Install the later release. Nothing was changed."
        )
    return stock


def _numbers_in(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def is_behind(course: Path) -> bool:
    return not is_clone(course) and recorded_stock(course) != installed_stock()


def line_if_behind(course: Path) -> list[str]:
    line = f"This course is behind linreg {__version__}. `linreg upgrade` keeps your edits."
    return [line] if is_behind(course) else []
