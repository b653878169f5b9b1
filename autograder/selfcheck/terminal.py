"""A Result as plain text, for pytest, `linreg check` and the notebook."""

import textwrap
from collections.abc import Callable, Iterator
from unicodedata import east_asian_width

from autograder.result import Example, Location, Result, Step, Verdict, explain, hints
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
    # An exercise with no points is optional, so it never stands between a student and handing in.
    counted = {n: v for n, v in result.exercises.items() if v.max_score} or result.exercises
    left = [name for name, verdict in counted.items() if verdict.status != "passed"]
    count = {"done": len(counted) - len(left), "total": len(counted)}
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
    *,
    wrap: bool = True,
) -> str:
    """Without `wrap`, sentences are left for a page to wrap at its own width."""
    first = f"{name:{width}}  {headline(verdict, name, wording)}"
    if verdict.status == "failed" and verdict.defined_at and file:
        first += f"   {place(verdict.defined_at, file, wording)}"
    lines = _body(name, verdict, wording, how_to_hint, file, _wrap if wrap else str)
    return "\n".join([first, textwrap.indent("\n".join(lines), "    ")]).rstrip()


def _body(
    name: str,
    verdict: Verdict,
    wording: Wording,
    how_to_hint: str | None,
    file: str,
    wrap: Callable[[str], str],
) -> Iterator[str]:
    for number, finding in enumerate(verdict.mistakes):
        title, *sentences = explain(finding, name, wording)
        if number:
            yield wording("label.also", title=title)
        yield from map(wrap, sentences)
        if finding.location:
            yield f"{place(finding.location, file, wording)}:  {finding.location.text}"
        if finding.slip:
            yield wrap(wording.say(finding.slip, name))
    yield from example_lines(verdict, name, wording)
    for note in (*verdict.notes, *(verdict.asides if how_to_hint is None else ())):
        yield wrap(wording("label.note", text=wording.say(note, name)))
    yield from printed_lines(verdict.printed, wording)
    if how_to_hint is None and verdict.status in ("failed", "not_started"):
        yield from (wrap(wording("label.hint", text=h)) for h in hints(verdict, name, wording))
    elif verdict.status == "failed":
        yield wording("label.stuck", command=how_to_hint)


def printed_lines(printed: str, wording: Wording) -> Iterator[str]:
    if lines := printed[:MOST_PRINTED].splitlines():
        yield wording("label.printed")
        yield from (f"| {line[:WIDTH]}" for line in lines[:MOST_PRINTED_LINES])
        if len(lines) > MOST_PRINTED_LINES or len(printed) > MOST_PRINTED:
            yield wording("label.cut")


def example_lines(verdict: Verdict, name: str, wording: Wording) -> list[str]:
    """The failing call's inputs, and then its steps or else its result."""
    if not (example := verdict.example):
        return []
    rows, is_past = [], False
    for step in verdict.steps:
        # What follows from a missing step is missing too, and would only be noise.
        if step.yours or step.status == "right" or not (is_past or step.status == "skipped"):
            status = _step_status(step, example, wording)
            rows.append((wording.step(step.name, name), step.expected, status))
        is_past |= step.is_wrong
    if example.yours and not any(step.yours == example.yours for step in verdict.steps):
        rows.append((wording("label.yours", name=example.output), example.yours, ""))
    if not (verdict.steps and rows):
        rows.append((wording("label.expected", name=example.output), example.expected, ""))
    labels = max(_columns(label) for label, _, _ in rows)
    values = max((len(value) for _, value, _ in rows if len(value) < WIDTH // 3), default=0)
    inputs = "  ".join(example.inputs)
    lines = [inputs] if len(inputs) <= WIDTH - 4 else list(example.inputs)
    for label, value, status in rows:
        start = f"    {label}{' ' * (labels - _columns(label))}  {value:{values}}"
        joint = "  " if _columns(start + status) < WIDTH - 6 else "\n" + " " * (labels + 6)
        lines.append(f"{start}{joint}{status}".rstrip())
    return lines


def _step_status(step: Step, example: Example, wording: Wording) -> str:
    if not example.yours and step.status == "missing":
        return wording("step.is.next")
    if not example.yours and step.status == "right" and step.name in example.output.split(", "):
        return wording("step.is.lost")
    if step.status in ("missing", "unreturned"):
        return wording("step.is.other" if step.yours else "step.is.missing", yours=step.yours)
    return wording(f"step.is.{step.status}", yours=step.yours)


def place(location: Location, file: str, wording: Wording) -> str:
    if location.cell:
        return wording("place.cell", cell=location.cell, line=location.line)
    return f"{file}:{location.line}" if file else wording("place.line", line=location.line)


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def _wrap(text: str) -> str:
    # Chinese has no spaces to break at, so the terminal wraps it.
    if _columns(text) > len(text):
        return text
    return "\n".join(textwrap.fill(line, WIDTH - 4) for line in text.split("\n"))
