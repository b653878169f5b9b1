"""An exercise's docstring: its words, and an example that runs when it is pasted."""

import inspect
import math

import numpy as np

from autograder.authoring.exercise import Exercise
from autograder.values import pack, show, unpack, value_of
from autograder.wording import Wording

WIDTH = 88


def docstring(exercise: Exercise, wording: Wording) -> str:
    """With its quotes. Without a `doc` entry, the words are the solution's own docstring."""
    words = wording.entries.get(f"{exercise.name}.doc") or inspect.getdoc(exercise.solution)
    example = "\n    ".join([wording("lesson.example"), *_example(exercise, wording)])
    text = "\n\n".join(filter(None, [words, example])).replace('"""', "'''")
    return "r" * ("\\" in text) + f'"""{text}\n"""'


def _example(exercise: Exercise, wording: Wording) -> list[str]:
    arguments = unpack(pack(exercise.examples[exercise.documented]))
    parameters = [*inspect.signature(exercise.solution).parameters][: len(arguments)]
    lines = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        lines += _assignment(parameter, argument)
    lines.append(f"{exercise.name}({', '.join(parameters)})")
    result = exercise.solution(*arguments)
    outputs = zip(exercise.returns, [result] if len(exercise.returns) == 1 else result, strict=True)
    return lines + [f"# {wording('lesson.gives')} {n} = {show(value_of(v))}" for n, v in outputs]


def _assignment(name: str, value: object) -> list[str]:
    line = f"{name} = {as_code(value)}"
    if len(line) > WIDTH and isinstance(value, dict):
        return [f"{name} = {{", *(f"    {as_code({k: v})[1:-1]}," for k, v in value.items()), "}"]
    if len(line) > WIDTH and isinstance(value, np.ndarray) and value.ndim > 1:
        return [f"{name} = np.array([", *(f"    {as_code(row)}," for row in value.tolist()), "])"]
    return [line]


def as_code(value: object) -> str:
    """Python that makes exactly this value. Floats stay floats: integer arrays break `-=`."""
    match value:
        case np.ndarray():
            return f"np.array({as_code(value.tolist())})"
        case list():
            return f"[{', '.join(map(as_code, value))}]"
        case dict():
            return "{" + ", ".join(f"{as_code(k)}: {as_code(v)}" for k, v in value.items()) + "}"
        case float() if not math.isfinite(value):
            return f"{'-' * (value < 0)}np.{abs(value)}"
    return repr(value)
