"""Look for causes that outputs alone cannot show: outside variables and fixed sizes."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.key import ExerciseKey, Key
from autograder.marking import suspects
from autograder.marking.diagnosis import Diagnosis, diagnose
from autograder.result import Finding
from autograder.sandbox.trials import Runner, Trial
from autograder.submission.blocks import Block
from autograder.submission.code import Code
from autograder.wording import Phrase, phrase

USUAL_NAMES = {"m", "n", "x", "N"}
VAGUE = ("unrecognised", "exception", "wrong-shape", "hard-coded-size")


@dataclass
class Probe:
    whole_key: Key
    key: ExerciseKey
    code: Code
    runner: Runner

    @cached_property
    def block(self) -> Block | None:
        return self.code.definition(self.key.name)

    @cached_property
    def function(self) -> ast.FunctionDef | None:
        return suspects.function_in(self.block)

    def closer_look(self, found: Diagnosis) -> Diagnosis:
        if not found.is_only("wrong-history", *VAGUE):
            return found
        usual = USUAL_NAMES.union(*(e.parameters for e in self.whole_key.exercises.values()))
        variables = self.code.outside_variables(self.key.name, usual)
        if found.is_only("wrong-history"):  # perhaps one list that every call adds to
            return _adding(found, "detail.global", variables)
        if cause := self._stand_in(found) or self._outside(found, variables) or self._size(found):
            return cause
        if self.function and found.is_only("unrecognised"):
            found = _adding(found, "detail.random", suspects.random_calls(self.function))
            found = _adding(found, "detail.overwritten", suspects.overwritten(self.function))
            return _adding(found, "detail.unused", suspects.unused_names(self.function))
        return replace(found, earns=found.is_only("hard-coded-size"))

    def _stand_in(self, found: Diagnosis) -> Diagnosis | None:
        """Something from outside, under any name, that is used in place of an argument."""
        if not (self.block and self.function):
            return None
        outside = self.code.outside_variables(self.key.name, self.block.reads)
        tries = list(suspects.with_idle_argument(self.function, outside))
        for (name, _), rest in zip(tries, self._tried([t[1] for t in tries]), strict=True):
            if rest.earns:
                return Diagnosis([self._uses([name]), *rest.findings], True, found.case)
        return None

    def _outside(self, found: Diagnosis, variables: Sequence[str]) -> Diagnosis | None:
        if not variables:
            return None
        finding = self._uses(variables)
        if self.function and finding.location:
            mended = suspects.with_own_arguments(self.function, variables, self.key.parameters)
            (rest,) = self._tried([mended])
            if rest.earns:
                return Diagnosis([finding, *rest.findings], True, found.case)
        return Diagnosis([finding], False, found.case)

    def _size(self, found: Diagnosis) -> Diagnosis | None:
        if not self.function:
            return None
        any_columns = len({shape[1:] for shape in self.key.shapes}) > 1
        tries = list(suspects.with_counted_sizes(self.function, columns=any_columns))
        for (size, what, _), rest in zip(tries, self._tried([t[2] for t in tries]), strict=True):
            if rest.passed:
                finding = Finding("hard-coded-size", [phrase(f"detail.only-{what}", size=size)])
                return Diagnosis([finding], True, found.case)
        return None

    def _uses(self, variables: Sequence[str]) -> Finding:
        line = self.function and suspects.first_use(self.function, variables)
        location = self.block.location(line) if self.block and line else None
        return Finding("uses-global", [_naming("detail.global", variables)], location)

    def _tried(self, texts: Sequence[str]) -> list[Diagnosis]:
        codes = [self.code.replacing(self.block, text) for text in texts if self.block]
        trials = [Trial(code, self.key.name, self.key.cases) for code in codes]
        return [diagnose(self.key, outcomes) for outcomes in self.runner.run(trials)]


def _naming(entry: str, names: Sequence[str]) -> Phrase:
    return phrase(entry, names=", ".join(names))


def _adding(found: Diagnosis, entry: str, names: Sequence[str]) -> Diagnosis:
    (finding,) = found.findings
    details = [*finding.details, _naming(entry, names)]
    return replace(found, findings=[replace(finding, details=details)]) if names else found
