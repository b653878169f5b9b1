"""Two causes that outputs alone cannot show: a variable from outside, and a fixed size.

Each is named only where the code shows it, or where putting it right changes the verdict.
"""

import ast
import copy
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

from autograder.key import ExerciseKey
from autograder.marking.diagnosis import Diagnosis, diagnose
from autograder.result import Finding
from autograder.sandbox.trials import Runner, Trial
from autograder.submission.blocks import Block
from autograder.submission.code import Program
from autograder.wording import Phrase, phrase

MOST_TRIES = 60
Substitution = Mapping[Any, str]  # a name or a number -> the code to put in its place


@dataclass(frozen=True)
class Suspect:
    """A function that fails in no known way."""

    key: ExerciseKey
    program: Program
    block: Block
    function: ast.FunctionDef
    runner: Runner

    def cause(self, found: Diagnosis, data_names: Collection[str]) -> Diagnosis | None:
        """`data_names` are the parameters of the homework's exercises."""
        return self._outside(found, data_names) or self._fixed_size(found)

    def _outside(self, found: Diagnosis, data_names: Collection[str]) -> Diagnosis | None:
        variables = {
            name
            for block in self.program.blocks
            if block.kind in ("constant", "variable")
            for name in block.binds & self.block.reads_later
            if not re.search(rf"(?<![\w.]){name}\(", self.block.text)
        }
        tried = self._tried(self._stand_ins(sorted(variables)))
        if proved := [(sub, rest) for sub, rest in tried if rest.earns and len(rest.ids) <= 1]:
            substitution, rest = min(proved, key=lambda pair: len(pair[1].ids))
            findings = [self._uses(list(substitution)), *rest.findings]
            return replace(found, findings=findings, earns=True)
        if certain := sorted(variables.intersection(data_names)):
            return replace(found, findings=[self._uses(certain)], earns=False)
        kept = [
            n for n in sorted(variables) if re.search(rf"\b{n}\.(append|extend)", self.block.text)
        ]
        if kept:  # one list, to which every call adds
            first = found.findings[0]
            details = [*first.details, *self._uses(kept).details]
            return replace(found, findings=[replace(first, details=details)])
        return None

    def _stand_ins(self, variables: Sequence[str]) -> Iterator[Substitution]:
        """For one of the variables, or for all: an argument, a count, or a column."""
        own = [argument.arg for argument in self.function.args.args]
        same_role = dict(zip(self.key.parameters, own, strict=False))
        others = [f"len({own[0]})", *own, f"{own[0]}[:, -1]", f"{own[0]}.shape[1]"]
        options = {name: [same_role[name]] if name in same_role else others for name in variables}
        for name in variables:
            yield from ({name: option} for option in options[name])
        for choice in product(*options.values()) if len(variables) > 1 else ():
            yield dict(zip(variables, choice, strict=True))

    def _uses(self, variables: Sequence[str]) -> Finding:
        names = (n for n in ast.walk(self.function) if isinstance(n, ast.Name))
        line = min((name.lineno for name in names if name.id in variables), default=1)
        detail = phrase("detail.global", names=", ".join(variables))
        return Finding("uses-global", [detail], self.block.location(line))

    def _fixed_size(self, found: Diagnosis) -> Diagnosis | None:
        first = self.function.args.args[0].arg
        counts: list[tuple[Substitution, Phrase]] = []
        for number in (n for n in self._whole_numbers() if n >= 2):
            counts.append(
                ({number: f"{first}.shape[1]"}, phrase("detail.only-columns", size=number))
            )
            counts.append(({number: f"len({first})"}, phrase("detail.only-rows", size=number)))
            if number % 2 == 0 and number > 2:
                rows = phrase("detail.only-rows", size=number // 2)
                counts.append(({number: f"2 * len({first})"}, rows))
        any_columns = len({shape[1:] for shape in self.key.shapes}) > 1
        counts = [c for c in counts if any_columns or c[1].id.endswith("rows")]
        # Where a count would do in place of a 2, that is as likely to be a missing factor.
        counts = [c for c in counts if c[1] != phrase("detail.only-rows", size=2)]
        tried = zip(self._tried(substitution for substitution, _ in counts), counts, strict=False)
        proved = next((detail for (_, rest), (_, detail) in tried if rest.passed), None)
        if detail := proved or self._only_width(found):
            width = int(detail.values["size"])
            line = None if proved else self.block.location(self._line_that_picks(width))
            return replace(found, findings=[Finding("hard-coded-size", [detail], line)], earns=True)
        return None

    def _only_width(self, found: Diagnosis) -> Phrase | None:
        """Right for one number of columns and no other, in code that picks out the last of them."""
        widths = [shape[1:] for shape in self.key.shapes]
        right = {width for case, width in enumerate(widths) if case not in found.failing}
        if len(right) != 1 or right & {widths[case] for case in found.failing} or right == {()}:
            return None
        (width,) = right.pop()
        return phrase("detail.only-columns", size=width) if self._line_that_picks(width) else None

    def _line_that_picks(self, width: int) -> int:
        table = self.function.args.args[0].arg
        last_column = rf"{table}(\[[^][]*(, |\]\[)|\.T\[){width - 1}\]"
        entries = (n for n in ast.walk(self.function) if isinstance(n, ast.Subscript))
        return min(
            (n.lineno for n in entries if re.fullmatch(last_column, ast.unparse(n))), default=0
        )

    def _whole_numbers(self) -> list[int]:
        values = (n.value for n in ast.walk(self.function) if isinstance(n, ast.Constant))
        numbers = (v for v in values if isinstance(v, int | float) and v < 1e9 and v == int(v))
        return list(dict.fromkeys(map(int, numbers)))

    def _tried(self, options: Iterator[Substitution]) -> Iterator[tuple[Substitution, Diagnosis]]:
        if substitutions := list(islice(options, MOST_TRIES)):
            edits = [(self.block, self._substituted(each)) for each in substitutions]
            outcomes = self.runner.try_edits(Trial(self.program, self.key.cases, edits=edits))
            for substitution, each in zip(substitutions, outcomes, strict=True):
                yield substitution, diagnose(self.key, each, self.block.text)

    def _substituted(self, substitution: Substitution) -> str:
        class Substitute(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                match node:
                    case ast.BinOp(op=ast.Pow()):  # a power is no count
                        return ast.BinOp(self.visit(node.left), node.op, node.right)  # type: ignore[arg-type]
                    case ast.Name(id=old, ctx=ast.Load()) | ast.Constant(value=old):
                        if old in substitution:
                            return ast.parse(substitution[old], mode="eval").body
                return self.generic_visit(node)

        return ast.unparse(Substitute().visit(copy.deepcopy(self.function)))
