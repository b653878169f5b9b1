"""A Result as plain text, for pytest, `linreg check` and the notebook."""

import textwrap
from collections.abc import Iterator
from unicodedata import east_asian_width

from autograder.result import Example, Location, Result, Verdict, explain, hints
from autograder.sandbox.call import MOST_PRINTED
from autograder.wording import Wording

WIDTH = 100
MOST_PRINTED_LINES = 10


def report(result: Result, wording: Wording, how_to_hint: str | None) -> str:
    """`how_to_hint` is what to type for hints. With None, the hints themselves are shown."""
    if result.problem:
        return wording.say(result.problem)
    width = max(map(len, result.exercises), default=0)
    parts = [
        describe(name, verdict, wording, how_to_hint, result.file or "", width)
        for name, verdict in result.exercises.items()
    ]
    return "\n".join([*map(wording.say, result.warnings), *parts])


def closing_line(result: Result, wording: Wording, total: int) -> str:
    if result.problem:
        return wording("next.fix-file")
    left = [name for name, verdict in result.exercises.items() if verdict.status != "passed"]
    count = {"done": len(result.exercises) - len(left), "total": len(result.exercises)}
    if left:
        name = next(iter(result.exercises[left[0]].blocked_by), left[0])
        return wording("next.exercise", **count, name=name)
    return wording("next.hand-in" if len(result.exercises) == total else "next.rest", **count)


def headline(verdict: Verdict, name: str, wording: Wording) -> str:
    if verdict.status == "failed":
        return explain(verdict.mistakes[0], name, wording)[0]
    return wording(f"status.{verdict.status}", names=", ".join(verdict.blocked_by))


def describe(
    name: str,
    verdict: Verdict,
    wording: Wording,
    how_to_hint: str | None,
    file: str = "",
    width: int = 0,
) -> str:
    first = f"{name:{width}}  {headline(verdict, name, wording)}"
    if verdict.status == "failed" and verdict.defined_at and file:
        first += f"   {place(verdict.defined_at, file, wording)}"
    body = "\n".join(_body(name, verdict, wording, how_to_hint, file))
    return "\n".join([first, textwrap.indent(body, "    ")]).rstrip()


def _body(
    name: str, verdict: Verdict, wording: Wording, how_to_hint: str | None, file: str
) -> Iterator[str]:
    for number, finding in enumerate(verdict.mistakes):
        title, *sentences = explain(finding, name, wording)
        if number:
            yield wording("label.also", title=title)
        yield from map(_wrap, sentences)
    located = (finding.location for finding in verdict.mistakes if finding.location)
    for location in dict.fromkeys(located):
        yield f"{place(location, file, wording)}:  {location.text}"
    if verdict.example:
        yield from example_lines(verdict.example, wording)
    for note in verdict.notes:
        yield _wrap(wording("label.note", text=wording.say(note, name)))
    if lines := verdict.printed[:MOST_PRINTED].splitlines():
        yield wording("label.printed")
        yield from (f"| {line[:WIDTH]}" for line in lines[:MOST_PRINTED_LINES])
        if len(lines) > MOST_PRINTED_LINES or len(verdict.printed) > MOST_PRINTED:
            yield wording("label.cut")
    if how_to_hint is None and verdict.status in ("failed", "not_started"):
        yield from (_wrap(wording("label.hint", text=h)) for h in hints(verdict, name, wording))
    elif verdict.status == "failed":
        yield wording("label.stuck", command=how_to_hint)


def example_lines(example: Example, wording: Wording) -> list[str]:
    inputs = "  ".join(example.inputs)
    rows = [(wording("label.yours", name=example.output), example.yours)] if example.yours else []
    rows.append((wording("label.expected", name=example.output), example.expected))
    width = max(_columns(label) for label, _ in rows)
    return [
        *([inputs] if len(inputs) <= WIDTH else example.inputs),
        *(f"    {label}{' ' * (width - _columns(label))}  {value}" for label, value in rows),
    ]


def place(location: Location, file: str, wording: Wording) -> str:
    if location.cell:
        return wording("place.cell", cell=location.cell, line=location.line)
    return f"{file}:{location.line}" if file else wording("place.line", line=location.line)


def _columns(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def _wrap(text: str) -> str:
    # Chinese has no spaces to break at, so the terminal wraps it.
    if _columns(text) > len(text):
        return text
    return "\n".join(textwrap.fill(line, WIDTH - 4) for line in text.split("\n"))
