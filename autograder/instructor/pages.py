"""Each student's feedback page: a single file that works offline."""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.authoring.disk import write_whole
from autograder.instructor import markup
from autograder.instructor.attempt import MOST_FILES_MARKED
from autograder.instructor.course import Course
from autograder.instructor.freshness import RECEIPTS, read_receipts
from autograder.instructor.standing import Standing
from autograder.key import Key
from autograder.result import explain, hints
from autograder.selfcheck import sketch, terminal
from autograder.wording import Wording, read_catalogue


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("autograder.instructor"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": lambda value: f"{round(value, 2) + 0:g}",
        "code": markup.with_code,
        "markdown": markup.markdown,
        "highlighted": markup.highlighted,
    }
    environment.globals |= {
        "explain": explain,
        "hints": hints,
        "headline": terminal.headline,
        "place": terminal.place,
        "example_lines": terminal.example_lines,
        "faulty_lines": markup.faulty_lines,
        "draw": lambda drawn, wording: Markup(sketch.svg(drawn, wording)),
    }
    return environment


@cache
def _page_words(language: str) -> dict[str, str]:
    return read_catalogue(Path(__file__).parent / "messages" / f"{language}.toml")


def render(template: str, key: Key, wording: Wording, **values: object) -> bytes:
    words = Wording(wording.language, {**_page_words(wording.language), **wording.entries})
    page = _templates().get_template(template).render(key=key, words=words, **values)
    return page.encode(errors="replace")


def feedback_page(standing: Standing, key: Key, wording: Wording) -> bytes:
    return render("feedback.html", key, wording, standing=standing)


def write_feedback(course: Course, key: Key, class_list: Iterable[Standing]) -> None:
    name, wording = key.assignment, course.homework(key.assignment).wording()
    for standing in class_list:
        folder = course.folder("feedback", standing.student, name)
        page = feedback_page(standing, key, wording)
        receipts = read_receipts(course.folder("autograded", standing.student, name))
        if "submission_secret.txt" in receipts:
            _write_copies(page, folder, course.folder("submitted", standing.student, name))
        write_whole(folder / f"{name}.html", page)
        # `release_feedback` fails without these two, even for work that bypassed the exchange.
        for receipt, stand_in in zip(RECEIPTS, ("", secrets.token_hex()), strict=True):
            if receipt in receipts or not (folder / receipt).exists():
                write_whole(folder / receipt, receipts.get(receipt, stand_in.encode()))


def _write_copies(page: bytes, folder: Path, submitted: Path) -> None:
    """`fetch_feedback` looks for a page under the name of each notebook that was handed in."""
    for notebook in islice(submitted.glob("[!.]*.ipynb"), MOST_FILES_MARKED):
        with suppress(OSError):  # a name that is too long
            write_whole(folder / f"{notebook.stem}.html", page)
