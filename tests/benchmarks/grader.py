"""The real grader, on keys made from solutions/ as it is now."""

import tempfile
from functools import cache, lru_cache
from pathlib import Path

from autograder.authoring.handout import public_key
from autograder.authoring.homework_source import load_source
from autograder.authoring.key_generator import make_key
from autograder.key import load_key
from autograder.marking.marker import mark
from autograder.submission.code import Code
from autograder.submission.files import Submission
from tests.students import ROOT, script


@cache
def source(assignment):
    return load_source(ROOT, assignment)


@lru_cache(maxsize=4)
def key(assignment, seed=None):
    """The public key or, given a seed, a private one."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "key.json")
        path.write_bytes(make_key(source(assignment), seed, [public_key(source(assignment))]))
        return load_key(path)


def verdict(sandbox, key, exercise, code):
    """On one function, in a submission that is otherwise right."""
    text = script(key.assignment, **{exercise: code})
    submission = Submission(Path(f"{key.assignment}.py"), Code.of([(None, text)]))
    return mark(submission, key, sandbox, only=[exercise]).exercises[exercise]


def names(verdict):
    return sorted(finding.id for finding in verdict.mistakes)
