"""Look for the solutions' own lines, and the model answers, in files that students get."""

import html
from functools import cache

from autograder.authoring.homework_source import load_source
from tests.students import ROOT

SHORTEST = 16  # characters: a line such as `m = len(y)` gives nothing away


@cache
def secrets():
    found = set()
    for assignment in (load_source(ROOT, name) for name in ("hw1", "hw2")):
        for source in assignment.sources.values():
            bodies = (body for name, body in source.bodies.items() if name != "with_ones")
            found.update(line.strip() for body in bodies for line in body.splitlines())
        for wording in map(assignment.wording, ["en", "zh"]):
            found.update(wording(f"questions.{id}.answer")[:30] for id in assignment.questions)
    does_work = (line for line in found if not line.startswith("return") or "@" in line)
    return {line for line in does_work if len(line) >= SHORTEST} | {"BEGIN SOLUTION"}


def solutions_in(folder):
    """Each (file, line) found."""
    paths = [p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts]
    assert paths
    texts = {path: html.unescape(path.read_text(encoding="utf-8")) for path in paths}
    return [(path, line) for path, text in texts.items() for line in secrets() if line in text]
