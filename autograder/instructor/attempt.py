"""Mark one student's whole folder: the best work in it counts, in whichever file it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from autograder.key import Key
from autograder.marking.marker import mark, unmarked
from autograder.result import Result
from autograder.sandbox.process import Sandbox
from autograder.submission.answers import LONGEST_ANSWER, Writing, read_writing
from autograder.submission.files import WORK_SUFFIXES, Submission, Unreadable, files_in, read
from autograder.submission.folder import Survey, survey
from autograder.submission.prose import Prose
from autograder.values import printable
from autograder.wording import Phrase, phrase

MOST_FILES_MARKED = 10
MOST_COMMENTS = 200
FINAL = re.compile(r"final|最终|终稿|定稿", re.I)
DRAFT = re.compile(
    r"draft|backup|scratch|copy|(?<![a-z])(old|bak)(?![a-z])|草稿|初稿|备份|副本|旧", re.I
)
VERSION = re.compile(r"(?<![a-z])v(?:ersion)?[ _]?(\d+)", re.I)
FUNCTION = re.compile(r"^def (\w+)\(.*(?:\n+[ \t)].*)*", re.M)
NOTES = (".md", ".txt")
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".jpg", ".jpeg", ".png", ".heic")


@dataclass(frozen=True)
class Attempt:
    result: Result
    work: Mapping[str, str] = field(default_factory=dict)  # exercise or question -> what they wrote
    files: Mapping[str, str] = field(default_factory=dict)  # exercises marked from another file
    other_text: Mapping[str, str] = field(default_factory=dict)  # question -> what else to read
    comments: Sequence[str] = ()


def mark_folder(
    folder: Path,
    key: Key,
    sandbox: Sandbox,
    data: Path | None = None,
    lesson: frozenset[str] = frozenset(),
) -> Attempt:
    """`data` is the folder with the assignment's own files, and `lesson` the handout's lines."""
    try:
        found = survey(files_in(folder), key.exercises, data)
        if problem := found.problem():
            raise Unreadable(problem)
        attempt, submissions = _mark_code(folder, found, key, sandbox)
        if attempt.result.problem:
            return attempt
        return _with_writing(attempt, folder, found, submissions, key, lesson)
    except Unreadable as error:
        return Attempt(unmarked(key, error.problem))
    except Exception as error:  # one submission must never stop a class
        return Attempt(unmarked(key, phrase("problem.grader", reason=type(error).__name__)))


def _name(path: Path, folder: Path) -> str:
    return printable(path.relative_to(folder).as_posix())


def _draftiness(path: Path, folder: Path) -> tuple[int, int]:
    """Sorts by what a file's name says: a final version first, a draft last, and v2 before v1."""
    name = _name(path, folder)
    version = VERSION.search(name)
    return bool(DRAFT.search(name)) - bool(FINAL.search(name)), -int(version[1]) if version else 0


def _mark_code(
    folder: Path, found: Survey, key: Key, sandbox: Sandbox
) -> tuple[Attempt, list[Submission]]:
    """Also returns every file that has the homework's functions, the best first."""

    def promise(submission: Submission) -> tuple[int, tuple[int, int], bool, str]:
        path = submission.path
        started = sum(map(submission.code.started, key.exercises))
        return -started, _draftiness(path, folder), path.stem != key.assignment, path.suffix

    marked = []
    for submission in sorted(found.worked, key=promise)[:MOST_FILES_MARKED] or found.untouched[:1]:
        result = mark(submission, key, sandbox, sketch=True)
        if result.problem:  # it may be the best file, so no other mark would be safe
            return Attempt(result), []
        marked.append((result, submission))
        if result.passed:
            break
    marked.sort(key=lambda pair: -(pair[0].score or 0))
    main, best = marked[0]
    submissions = [best, *(s for s in found.worked + found.untouched if s is not best)]

    verdicts, files = dict(main.exercises), {}
    for result, submission in marked[1:]:
        for name, verdict in result.exercises.items():
            if (verdict.score, bool(verdict.code)) > (
                verdicts[name].score,
                bool(verdicts[name].code),
            ):
                verdicts[name], files[name] = verdict, _name(submission.path, folder)
    work = {name: verdict.code for name, verdict in verdicts.items()}

    warnings = [*main.warnings]
    warnings += [phrase("warning.skipped", file=printable(p.name)) for p in found.unreadable]
    for file in dict.fromkeys(files.values()):
        names = ", ".join(name for name in files if files[name] == file)
        warnings.append(phrase("warning.two-files", names=names, file=file))
    for name in key.exercises:
        if not work[name] and (other := _misnamed(name, submissions, key)):
            work[name] = other[0]
            warnings.append(phrase("warning.other-name", name=name, found=other[1]))
    if not any(work.values()):
        warnings.append(Phrase("warning.untouched"))
    result = replace(main, exercises=verdicts, file=_name(best.path, folder), warnings=warnings)
    if len(found.worked) > MOST_FILES_MARKED and not result.passed:
        warnings.append(phrase("warning.many-files", limit=MOST_FILES_MARKED))
    return Attempt(result, work, files), submissions


def _misnamed(name: str, submissions: Sequence[Submission], key: Key) -> re.Match[str] | None:
    """The function whose name is nearly this exercise's, such as compute_cost for computeCost."""
    functions = {
        function[1].replace("_", "").lower(): function
        for submission in reversed(submissions[:MOST_FILES_MARKED])
        for cell in submission.prose
        for function in FUNCTION.finditer(cell.text)
        if function[1] not in key.exercises
    }
    near = get_close_matches(name.replace("_", "").lower(), functions, n=1, cutoff=0.8)
    return functions[near[0]] if near else None


def _with_writing(
    attempt: Attempt,
    folder: Path,
    found: Survey,
    submissions: Sequence[Submission],
    key: Key,
    lesson: frozenset[str],
) -> Attempt:
    """Code in the script and answers in the notebook, or in a note, are one piece of work."""
    numbers = {question: number for number, question in enumerate(key.questions, 1)}
    files = [*((s.path, s.prose) for s in submissions), *_notes(found.others)]
    files.sort(key=lambda file: _draftiness(file[0], folder))
    writings = {_name(path, folder): read_writing(prose, numbers, lesson) for path, prose in files}
    unread = [*found.unreadable, *(p for p in found.others if p.suffix.lower() in DOCUMENTS)]

    answers, other_text = {}, {}
    for question in key.questions:
        given = (w.answers[question] for w in writings.values() if question in w.answers)
        answer = answers[question] = next(given, "")
        parts = [*_other_text(question, answer, writings)]
        parts += [f"[{_name(path, folder)}]" for path in unread if not answer]
        if parts:
            other_text[question] = "\n\n".join(parts)[:LONGEST_ANSWER]
    warnings = [*attempt.result.warnings]
    if any("\ufffd" in answer for answer in answers.values()):
        warnings.append(Phrase("warning.encoding"))
    comments = dict.fromkeys(line[:300] for w in writings.values() for line in w.comments)
    return replace(
        attempt,
        result=replace(attempt.result, warnings=warnings),
        work={**attempt.work, **answers},
        other_text=other_text,
        comments=[*comments][:MOST_COMMENTS],
    )


def _notes(paths: Sequence[Path]) -> Iterator[tuple[Path, Sequence[Prose]]]:
    """The prose of files without functions. One with some is a module, or another homework."""
    readable = [p for p in paths if p.suffix.lower() in NOTES + WORK_SUFFIXES]
    for path in [p for p in readable if p.name != "DATA.md"][:MOST_FILES_MARKED]:
        with suppress(Unreadable, OSError):
            if path.suffix.lower() in NOTES:
                with path.open(encoding="utf-8-sig", errors="replace") as file:
                    yield path, [Prose(file.read(5 * LONGEST_ANSWER))]
                continue
            prose = read(path).prose
            if not any(FUNCTION.search(cell.text) for cell in prose):
                yield path, prose


def _other_text(question: str, answer: str, writings: Mapping[str, Writing]) -> Iterator[str]:
    """Under each file's name: a different answer to the question, and prose that has no label."""
    seen = {answer, ""}
    for file, writing in writings.items():
        texts = [t for t in (writing.answers.get(question, ""), writing.elsewhere) if t not in seen]
        seen.update(texts)
        if texts:
            yield "\n".join([f"[{file}]", *texts])
