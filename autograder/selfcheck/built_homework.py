"""Where an assignment's public key and words are: in a handout, in a course, or in the kit."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.key import Key, load_key
from autograder.sandbox.process import PACKAGE
from autograder.wording import Wording, load_wording

# A wheel carries the course inside the package. A clone is the course.
STOCK_COURSE = PACKAGE / "course" if (PACKAGE / "course").is_dir() else PACKAGE.parent
KEY_SUFFIX, TEXT_SUFFIX = ".key.json", ".text.json"


@dataclass(frozen=True)
class BuiltHomework:
    name: str
    folder: Path

    @cached_property
    def key(self) -> Key:
        return load_key(self.folder / f"{self.name}{KEY_SUFFIX}")

    def wording(self, language: str | None = None) -> Wording:
        return load_wording(self.folder / f"{self.name}{TEXT_SUFFIX}", language)


def homeworks_in(*folders: Path) -> dict[str, BuiltHomework]:
    """By name. Of two with one name, the one in the earlier folder."""
    found: dict[str, BuiltHomework] = {}
    for folder in folders:
        for path in sorted(folder.glob(f"*{KEY_SUFFIX}")):
            name = path.name.removesuffix(KEY_SUFFIX)
            found.setdefault(name, BuiltHomework(name, folder))
    return found


def enclosing_course(folder: Path) -> Path | None:
    places = [folder.resolve(), *folder.resolve().parents]
    return next((place for place in places if (place / "solutions/language.txt").is_file()), None)


def homeworks_near(folder: Path) -> dict[str, BuiltHomework]:
    """In a course, its own keys come first: a key that came with a submission is not trusted."""
    course = enclosing_course(Path.cwd())
    in_course = sorted(course.glob("assignments/*")) if course else []
    stock = sorted(STOCK_COURSE.glob("assignments/*"))
    return homeworks_in(*in_course, folder, Path.cwd(), PACKAGE.parent, *stock)
