"""What is kept of a graded submission, as `result.json` beside its autograded notebook."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.disk import write_whole
from autograder.result import Example, Finding, Location, Result, Sketch, Verdict
from autograder.values import Json
from autograder.wording import Phrase

FORMAT = 1
FILE_NAME = "result.json"


@dataclass(frozen=True)
class Record:
    result: Result
    work: Mapping[str, str]  # exercise or question -> what the student wrote
    fingerprint: str  # of the submitted files
    timestamp: str | None  # ISO, in UTC
    changed: Sequence[str] = ()  # answers that have changed since someone marked or commented
    penalties: Sequence[float] = ()  # that a late policy has given; any other was entered by hand
    format: int = FORMAT


def save_record(record: Record, folder: Path) -> None:
    write_whole(folder / FILE_NAME, json.dumps(record, default=vars).encode())


def load_record(folder: Path) -> Record | None:
    """None if there is none that can be read, which means that the student is graded again."""
    try:
        stored = json.loads((folder / FILE_NAME).read_bytes())
        return Record(**stored | {"result": _result(stored["result"])})
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _result(stored: Json) -> Result:
    return Result(
        **stored
        | {
            "problem": stored["problem"] and Phrase(**stored["problem"]),
            "warnings": _phrases(stored["warnings"]),
            "exercises": {name: _verdict(v) for name, v in stored["exercises"].items()},
        }
    )


def _verdict(stored: Json) -> Verdict:
    return Verdict(
        **stored
        | {
            "mistakes": [
                Finding(
                    f["id"], _phrases(f["details"]), f["location"] and Location(**f["location"])
                )
                for f in stored["mistakes"]
            ],
            "notes": _phrases(stored["notes"]),
            "example": stored["example"] and Example(**stored["example"]),
            "sketch": stored["sketch"] and Sketch(**stored["sketch"]),
            "defined_at": stored["defined_at"] and Location(**stored["defined_at"]),
        }
    )


def _phrases(stored: Json) -> list[Phrase]:
    return [Phrase(**fields) for fields in stored]
