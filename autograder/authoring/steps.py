"""Record a solution's named values, which are the steps that a wrong answer is measured by.

A step is a variable of the solution, or of a function that it calls. `errors` is the first value
that `errors` is given, and `errors-2` the second. A name that is returned is what comes back.
"""

import ast
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.authoring.exercise import Exercise
from autograder.authoring.variants import SolutionText, Variant, variants
from autograder.values import Json, Value, unpack, value_of
from autograder.wording import Refusal


def solution_steps(
    exercise: Exercise, source: SolutionText, worded: Sequence[str], cases: Sequence[Json]
) -> list[Json]:
    """For each accepted style: [name, the steps that it is made from, its value on each case]."""
    names = list(dict.fromkeys([*worded, *exercise.returns]))
    styles: list[Json] = []
    for variant in variants(exercise, source, most=0):
        record = _recorder(exercise, source, variant)
        runs = [record(case, None) for case in cases]
        if unknown := [name for name in names if not any(_of(run, name) for run in runs)]:
            raise Refusal(f"[{exercise.name}.steps] names no variable of the solution: {unknown}.")
        made_from: dict[str, list[str]] = {name: [] for name in names}
        for name in (name for name in names if name not in exercise.returns):
            nudged = record(cases[-1], _numbered(name))
            for later in names:
                if later != name and _of(nudged, later) != _of(runs[-1], later):
                    made_from[later].append(name)
        values = {name: [_of(run, name) for run in runs] for name in names}
        steps = [[n, made_from[n], [v and v.to_json() for v in values[n]]] for n in names]
        if styles and exercise.history:  # a cost that is taken first would count as the first step
            steps = [
                a if a[0] in exercise.returns else b for a, b in zip(steps, styles[0], strict=True)
            ]
        styles.append(steps)
    return [steps for i, steps in enumerate(styles) if steps not in styles[:i]]


def _numbered(name: str) -> str:
    return name if re.search(r"-\d+$", name) else f"{name}-1"


def _of(run: Mapping[str, Value], name: str) -> Value | None:
    return run.get(name) or run.get(_numbered(name))


def _recorder(
    exercise: Exercise, source: SolutionText, variant: Variant
) -> Callable[[Json, str | None], dict[str, Value]]:
    """A function of a case, and of a step to nudge in order to see what is made from it."""
    texts = [source.definition(name, body) for name, body in variant.bodies.items()]
    tree = ast.parse("\n".join([*source.preamble, *texts]))
    assignments = [
        (getattr(function, "name", "") == source.name, node.targets[0].id, node)
        for function in tree.body
        for node in ast.walk(function)
        if isinstance(node, ast.Assign) and len(node.targets) == 1
        if isinstance(node.targets[0], ast.Name)
    ]
    own = {name for in_solution, name, _ in assignments if in_solution}
    for in_solution, name, node in assignments:
        if in_solution or name not in own:  # its own names hide the same ones in what it calls
            note = ast.Name("__note__", ast.Load())
            node.value = ast.Call(note, [ast.Constant(name), node.value], [])
    code = compile(ast.fix_missing_locations(tree), "<steps>", "exec")

    def record(case: Json, nudge: str | None) -> dict[str, Value]:
        values, counts = dict[str, Value](), Counter[str]()

        def note(name: str, value: Any) -> Any:
            counts[name] += 1
            step = f"{name}-{counts[name]}"
            values[step] = value_of(value, with_parts=False)
            return np.multiply(value, 1.01) if step == nudge else value

        namespace = {**variant.function.__globals__, "__note__": note}
        exec(code, namespace)
        result = namespace[source.name](*unpack(case))
        returned = [result] if len(exercise.returns) == 1 else result
        pairs = zip(exercise.returns, returned, strict=True)
        return values | {name: value_of(value, with_parts=False) for name, value in pairs}

    return record
