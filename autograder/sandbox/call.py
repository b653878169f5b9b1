"""Call a student's function once, and report what happened as plain data."""

from __future__ import annotations

import io
import json
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.values import NOTHING, Json, Value, pack, printable, unpack, value_of

MOST_PRINTED = 2_000  # characters kept from one call


@dataclass(frozen=True)
class Error:
    type: str  # an exception's class, or "timeout", "out-of-memory" or "crash"
    text: str = ""
    file: str = ""  # with `line`, the student's own innermost frame
    line: int = 0


@dataclass(frozen=True)
class Outcome:
    value: Value = NOTHING
    error: Error | None = None
    changed: tuple[int, ...] = ()  # positions of the arguments that the call altered
    printed: str = ""

    def to_json(self) -> Json:
        error = self.error and list(vars(self.error).values())
        return [self.value.to_json(), error, self.changed, self.printed]

    @staticmethod
    def from_json(data: Json) -> Outcome:
        value, error, changed, printed = data
        if error is not None:
            type, text, file, line = error
            error = Error(printable(type[:80]), printable(text[:300]), str(file), int(line))
        printed = printable(printed[: MOST_PRINTED + 1])
        return Outcome(Value.from_json(value), error, tuple(map(int, changed)), printed)


class InputCalled(BaseException):
    """Not an Exception, so that `except ValueError: ask again` cannot loop on it."""


class _Capped(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: MOST_PRINTED + 1 - self.tell()])
        return len(text)


def _no_input(*_: object) -> str:
    raise InputCalled


def _exit(code: object = None) -> None:
    raise SystemExit(code)


@contextmanager
def unattended(namespace: dict[str, Any]) -> Iterator[io.StringIO]:
    """Nobody is there to type, a warning is no failure, and `exit()` must not end a kernel."""
    stand_ins = {"input": _no_input, "exit": _exit, "quit": _exit}
    before = {name: namespace[name] for name in stand_ins if name in namespace}
    namespace.update(stand_ins)
    printed = _Capped()
    try:
        with (
            redirect_stdout(printed),
            redirect_stderr(printed),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            yield printed
    finally:
        for name in stand_ins:
            namespace.pop(name, None)
        namespace.update(before)


def call(function: Callable[..., object], packed: Json, namespace: dict[str, Any]) -> Outcome:
    arguments = unpack(packed)
    with unattended(namespace) as printed:
        try:
            value = value_of(function(*arguments))
        except (Exception, SystemExit, InputCalled) as raised:
            return Outcome(error=describe(raised, namespace), printed=printed.getvalue())
    changed = [i for i, argument in enumerate(arguments) if _differs(argument, packed[i])]
    return Outcome(value, None, tuple(changed), printed.getvalue())


def _differs(argument: object, packed: Json) -> bool:
    now = pack(argument)
    # NaN differs from itself, but its JSON does not.
    return bool(now != packed) and json.dumps(now, default=repr) != json.dumps(packed)


def describe(raised: BaseException, namespace: dict[str, Any]) -> Error:
    file, line = "", 0
    for frame, number in traceback.walk_tb(raised.__traceback__):
        if frame.f_globals is namespace:
            file, line = frame.f_code.co_filename, number
    if isinstance(raised, MemoryError):
        return Error("out-of-memory", "", file, line)
    if isinstance(raised, SyntaxError) and not line:
        return Error("SyntaxError", raised.msg, raised.filename or "", raised.lineno or 1)
    return Error(type(raised).__name__, str(raised)[:300], file, line)
