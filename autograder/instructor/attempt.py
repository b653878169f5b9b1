"""Mark one student's whole folder: the best file in it counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.key import Key
from autograder.marking.marker import mark, unmarked
from autograder.result import Result
from autograder.sandbox.process import Sandbox
from autograder.submission.answers import written_answer
from autograder.submission.files import Submission, Unreadable, files_in
from autograder.submission.folder import survey
from autograder.values import printable
from autograder.wording import Phrase, phrase

MOST_FILES_MARKED = 10


@dataclass(frozen=True)
class Attempt:
    result: Result
    work: Mapping[str, str] = field(default_factory=dict)  # exercise or question -> what they wrote


def mark_folder(folder: Path, key: Key, sandbox: Sandbox, data: Path | None = None) -> Attempt:
    """`data` is the folder with the assignment's own data files."""
    try:
        return _mark_folder(folder, key, sandbox, data)
    except Unreadable as error:
        return Attempt(unmarked(key, error.problem))
    except Exception as error:  # one submission must never stop a class
        return Attempt(unmarked(key, phrase("problem.grader", reason=type(error).__name__)))


def _mark_folder(folder: Path, key: Key, sandbox: Sandbox, data: Path | None) -> Attempt:
    found = survey(files_in(folder), key.exercises, data)
    if problem := found.problem():
        raise Unreadable(problem)

    def promise(submission: Submission) -> tuple[int, bool, str]:
        path = submission.path
        started = sum(map(submission.code.started, key.exercises))
        return -started, path.stem != key.assignment, path.suffix

    candidates = sorted(found.worked, key=promise)[:MOST_FILES_MARKED] or found.untouched[:1]
    marked = []
    for submission in candidates:
        marked.append((mark(submission, key, sandbox, sketch=True), submission))
        if marked[-1][0].passed:
            break
    if failed := next((result for result, _ in marked if result.problem), None):
        return Attempt(failed)  # it may be the best file, so no other mark would be safe
    result, best = max(marked, key=lambda pair: pair[0].score or 0)

    # Code in the script and answers in the notebook are one piece of work.
    files = [best, *found.worked, *found.untouched]
    answers = {
        question: next(filter(None, (written_answer(f.prose, question, n) for f in files)), "")
        for n, question in enumerate(key.questions, 1)
    }
    warnings = [phrase("warning.skipped", file=printable(p.name)) for p in found.unreadable]
    if not found.worked:
        warnings.append(Phrase("warning.untouched"))
    if len(found.worked) > MOST_FILES_MARKED and not result.passed:
        warnings.append(phrase("warning.many-files", limit=MOST_FILES_MARKED))
    if any("\ufffd" in answer for answer in answers.values()):
        warnings.append(Phrase("warning.encoding"))
    file = printable(best.path.relative_to(folder).as_posix())
    return Attempt(replace(result, file=file, warnings=warnings), _code(best, key) | answers)


def _code(submission: Submission, key: Key) -> dict[str, str]:
    """Each exercise's function, with the helpers and constants that it is the first to need."""
    code = submission.code
    shown = {block for name in key.exercises for block in code.definitions(name)}
    texts = {}
    for name in key.exercises:
        own = code.definitions(name) if code.started(name) else []
        needed = code.needed(name) if own else []
        helpers = [b for b in needed if b not in shown and b.kind not in ("import", "variable")]
        shown.update(helpers)
        texts[name] = "\n\n\n".join(block.text.rstrip() for block in [*helpers, *own])
    return texts
