"""The notebook that formgrader shows: the released one, with a student's work and results in it."""

import json
from dataclasses import replace
from html import escape

from autograder.authoring.cells import check_id
from autograder.instructor.record import ALSO_WRITTEN, NOT_FOUND, Record
from autograder.key import Key
from autograder.selfcheck import terminal
from autograder.values import Json
from autograder.wording import Wording


def autograded_notebook(released: Json, record: Record, key: Key, wording: Wording) -> bytes:
    result = record.result
    changes: dict[str, Json] = {}
    for name in key.exercises:
        if code := record.work.get(name):
            changes[name] = {"source": code}
        changes[check_id(name)] = {"outputs": _outputs(record, name, wording)}
    for number, question in enumerate(key.questions, 1):
        parts = [wording("lesson.answer", number=number)]
        if answer := record.work.get(question):
            parts.append(_as_html(answer))
        if other := record.other_text.get(question):
            parts += [ALSO_WRITTEN if answer else NOT_FOUND, _as_html(other)]
        if answer or other:
            changes[question] = {"source": "\n\n".join(parts)}
    cells = [cell | changes.get(cell["id"], {}) for cell in released["cells"]]
    metadata = released["metadata"] | {"linreg": {"file": result.file, "key": result.key}}
    return json.dumps(released | {"cells": cells, "metadata": metadata}).encode()


def _as_html(text: str) -> str:
    """formgrader renders Markdown as it is, scripts included, in the instructor's session."""
    return f'<pre style="white-space: pre-wrap">{escape(text, quote=False)}</pre>'


def _outputs(record: Record, name: str, wording: Wording) -> list[Json]:
    result = record.result
    if result.problem:
        return [{"output_type": "stream", "name": "stderr", "text": wording.say(result.problem)}]
    verdict = result.exercises[name]
    text = terminal.describe(name, replace(verdict, printed=""), wording, None, result.file or "")
    score = {"text/plain": str(float(verdict.score))}
    # As HTML too, because formgrader does not wrap plain text.
    message = {"text/plain": text, "text/html": _as_html(text)}
    return [
        {"output_type": "display_data", "metadata": {}, "data": message},
        {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": score},
    ]
