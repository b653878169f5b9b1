"""Students whose work shares something rare. For the instructor only, and it changes no mark.

Code that two students share is no evidence: short functions are alike by nature.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from autograder.authoring.homework_source import HomeworkSource, load_source
from autograder.instructor.course import Course
from autograder.instructor.handed_out import handout_lines
from autograder.instructor.questions import questions
from autograder.instructor.record import Record
from autograder.instructor.similarity import (
    SHORTEST_MATCH,
    Words,
    clusters,
    length,
    nearly_same,
    runs,
    words_of,
)
from autograder.instructor.standing import Standing
from autograder.submission.answers import WORDY
from autograder.wording import LANGUAGES

STOCK = "stock"
QUOTATION = 6  # words in a row from the lesson, which anyone may repeat
FEWEST_STOCK_LINES = 12
VARIABLE = re.compile(r"(?<![\w.])[A-Za-z_]\w*\b(?![(.])")

Records = Mapping[str, Record]


@dataclass(frozen=True)
class Group:
    what: str  # that they share
    texts: Mapping[str, str]  # each student's version of it
    is_stock: bool = False  # what they share is the course's own


def find_look_alikes(course: Course, name: str, class_list: Sequence[Standing]) -> list[Group]:
    records = {standing.student: standing.record for standing in class_list}
    source = load_source(course.root, name)
    lesson = [*map(words_of, handout_lines(course.root, name))]
    return [
        *_stock_code(records, source),
        *_answers(records, source, lesson),
        *_comments(records, lesson),
        *_wrong_results(records),
    ]


def alike(groups: Sequence[Group]) -> dict[str, list[str]]:
    """For each student in a group, the others in their groups, or "stock"."""
    others: dict[str, set[str]] = defaultdict(set)
    for group in groups:
        for student in group.texts:
            others[student] |= {STOCK} if group.is_stock else {*group.texts} - {student}
    return {student: sorted(ids) for student, ids in others.items()}


def _is_rare(sharing: int, records: Records, *, per_cent: int, at_least: int) -> bool:
    return 2 <= sharing <= min(max(at_least, len(records) * per_cent // 100), 50)


def _answers(records: Records, source: HomeworkSource, lesson: list[Words]) -> Iterator[Group]:
    if not any(record.work.get(id) for record in records.values() for id in source.questions):
        return
    versions = [questions(source, language) for language in LANGUAGES]
    quotations = {run for line in lesson for run in runs(line, QUOTATION)}
    asked = [words_of(question.text) for version in versions for question in version.values()]
    quotations |= {run for text in asked for run in runs(text, QUOTATION)}

    def own_words(text: str) -> Words:
        words = words_of(text)
        starts = [i for i, run in enumerate(runs(words, QUOTATION)) if run in quotations]
        quoted = {start + step for start in starts for step in range(QUOTATION)}
        return tuple(word for i, word in enumerate(words) if i not in quoted)

    for id in source.questions:
        texts = {student: record.work.get(id, "") for student, record in records.items()}
        words = {student: own_words(text) for student, text in texts.items()}
        models = [own_words(version[id].model_answer) for version in versions]
        stock = {s: texts[s] for s in words if any(nearly_same(words[s], m) for m in models)}
        if stock:
            yield Group(f"The model answer to {id}, or nearly", stock, is_stock=True)
        others = [s for s in words if s not in stock and length(words[s]) >= SHORTEST_MATCH]
        for cluster in clusters([words[student] for student in others]):
            if _is_rare(len(cluster), records, per_cent=20, at_least=10):
                shared = {others[i]: texts[others[i]] for i in cluster}
                yield Group(f"Nearly the same answer to {id}", shared)


def _comments(records: Records, lesson: list[Words]) -> Iterator[Group]:
    """A comment is odd if it is long, or has two words that the lesson and the class do not use."""
    writers: dict[Words, dict[str, str]] = defaultdict(dict)
    users: Counter[str] = Counter()
    for student, record in records.items():
        comments = {words_of(text): text for text in record.comments if WORDY.search(text)}
        users.update({word for words in comments for word in words})
        for words, text in comments.items():
            writers[words][student] = text
    familiar = {word for line in lesson for word in line}
    shared: dict[tuple[str, ...], list[dict[str, str]]] = defaultdict(list)
    for words, texts in writers.items():
        if _is_rare(len(texts), records, per_cent=2, at_least=5):
            odd = {word for word in words if users[word] == len(texts)} - familiar
            if len(odd) >= 2 or (odd and length(words) >= SHORTEST_MATCH):
                shared[tuple(texts)].append(texts)
    for students, lines in shared.items():
        texts = {student: "\n".join(line[student] for line in lines) for student in students}
        yield Group("The same unusual comment", texts)


def _wrong_results(records: Records) -> Iterator[Group]:
    givers: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    for student, record in records.items():
        for name, verdict in record.result.exercises.items():
            example, ids = verdict.example, [finding.id for finding in verdict.mistakes]
            if not (example and example.yours and ids == ["unrecognised"]):
                continue
            inputs = "  ".join(example.inputs)
            # Many different errors end in zeros, in NaN, or in an argument as it came.
            if re.search("[1-9]", example.yours) and f"= {example.yours}  " not in f"{inputs}  ":
                givers[name, inputs, example.yours][student] = record.work.get(name, "")
    for (name, _, result), texts in givers.items():
        if _is_rare(len(texts), records, per_cent=1, at_least=4):
            yield Group(f"The same wrong result of no known kind from {name}: {result}", texts)


def _stock_code(records: Records, source: HomeworkSource) -> Iterator[Group]:
    """Whole solutions, line for line: several as they are, or most with their variables renamed."""
    solutions = {name: _lines(text.bodies[name]) for name, text in source.sources.items()}
    nearly_all = max(FEWEST_STOCK_LINES, 0.75 * sum(map(len, solutions.values())))
    found = {}
    for student, record in records.items():
        same, renamed = [], []
        for name, solution in solutions.items():
            own = _lines(record.work.get(name, ""))
            same += [name] * (solution.keys() <= own.keys())
            renamed += [name] * ({*solution.values()} <= {*own.values()})
        for names, enough in (renamed, nearly_all), (same, FEWEST_STOCK_LINES):
            if sum(len(solutions[name]) for name in names) >= enough:
                found[student] = "\n\n".join(record.work[name] for name in names)
                break
    if found:
        yield Group("The course's own solutions, line for line", found, is_stock=True)


def _lines(code: str) -> dict[str, str]:
    """Each line without its spaces and its comment, and the same without its variables' names."""
    code = re.sub(r'(?s:""".*?""")|#.*', "", code)
    return dict(_forms(line) for line in code.split("\n") if line.strip())


@lru_cache(maxsize=4096)
def _forms(line: str) -> tuple[str, str]:
    return "".join(line.split()), "".join(VARIABLE.sub("_", line).split())
