"""Find the written answers, even in a notebook that has lost its metadata."""

import re
from collections.abc import Sequence

from autograder.submission.prose import Prose
from autograder.wording import LANGUAGES, engine_wording

LONGEST_ANSWER = 20_000  # characters


def written_answer(prose: Sequence[Prose], question: str, number: int) -> str:
    """The answer to the question with this id and number, or "" if there is none."""
    own = [cell.text for cell in prose if cell.grade_id == question]
    for text in [*reversed(own), *_by_position(prose, number)]:
        text = re.sub(_label("lesson.answer", number), "", text)
        for language in LANGUAGES:
            text = text.replace(engine_wording(language)("lesson.answer-stub"), "")
        if text := text.strip():
            return text[:LONGEST_ANSWER]
    return ""


def _by_position(prose: Sequence[Prose], number: int) -> list[str]:
    """What follows the answer's label, or else the question's cell, up to the next part."""
    text = "\f".join(cell.text or "\v" for cell in prose)
    end = rf"(?=\v|[\n\f]#{{1,3}} |{_label('lesson.question', number + 1)}|\Z)"
    for start in _label("lesson.answer", number), _label("lesson.question", number) + r"[^\f]*\f":
        if found := re.search(f"{start}(.*?){end}", text, re.S):
            return [found[1].replace("\f", "\n\n")]
    return []


def _label(entry: str, number: int) -> str:
    labels = (engine_wording(language)(entry, number=number) for language in LANGUAGES)
    return f"(?:{'|'.join(map(re.escape, labels))})"
