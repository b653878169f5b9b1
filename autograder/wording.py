"""What students read. Logic names a phrase, and a catalogue per language puts it into words."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from autograder import __version__

LANGUAGES = ("en", "zh")
TEXT_FORMAT = 1  # of a homework's .text.json
CATALOGUES = Path(__file__).parent / "messages"
PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Phrase:
    """An entry of a catalogue, with the values for its placeholders."""

    id: str
    values: Mapping[str, str] = field(default_factory=dict)
    step: str = ""  # the step whose words fill the placeholder {step}


def phrase(id: str, /, **values: object) -> Phrase:
    return Phrase(id, {name: str(value) for name, value in values.items()})


@dataclass(frozen=True)
class Wording:
    language: str
    entries: Mapping[str, str]

    def __call__(self, id: str, /, **values: object) -> str:
        """Raises KeyError if there is no such entry."""
        if id not in self.entries:
            raise KeyError(id)
        return self.say(phrase(id, **values))

    def say(self, what: Phrase, exercise: str = "") -> str:
        """An exercise's own version of an entry wins. Without `a.b.c`, `a.b` or `a` is used."""
        ids = (what.id.rsplit(".", cut)[0] for cut in range(3))
        text = next(filter(None, (self.optional(id, exercise) for id in ids)), "")
        # A stored result may name an entry that has since been renamed or removed.
        text = text or what.id.removesuffix(".title")
        values = (
            {**what.values, "step": self.step(what.step, exercise)} if what.step else what.values
        )
        return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)

    def step(self, name: str, exercise: str) -> str:
        return self.entries.get(f"{exercise}.steps.{name}", name)

    def optional(self, id: str, exercise: str) -> str:
        return self.entries.get(f"{exercise}.{id}") or self.entries.get(id, "")


def read_catalogue(path: Path) -> dict[str, str]:
    """A TOML catalogue, with its tables flattened into dotted names."""
    return _flatten(tomllib.loads(path.read_text(encoding="utf-8-sig")), "")


def _flatten(table: dict[str, Any], prefix: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            entries |= _flatten(value, f"{prefix}{name}.")
        else:
            entries[prefix + name] = value.strip()
    return entries


@cache
def engine_wording(language: str) -> Wording:
    return Wording(language, read_catalogue(CATALOGUES / f"{language}.toml"))


def load_wording(path: Path, language: str | None = None) -> Wording:
    """An assignment's `.text.json` over the engine's words, by default in the file's language."""
    stored = json.loads(path.read_bytes())
    refuse_newer_format(path, stored.get("format"), TEXT_FORMAT)
    language = language or stored["language"]
    return Wording(language, {**engine_wording(language).entries, **stored[language]})


class Refusal(Exception):
    """A command cannot go on, for a reason that its user can act on."""


def refuse_newer_format(path: Path, found: object, newest: int) -> None:
    if isinstance(found, int) and found > newest:
        raise Refusal(
            f"{path} was written by a later release (format {found}), and linreg {__version__} "
            f"reads up to format {newest}. Install the later release. Nothing was changed."
        )
