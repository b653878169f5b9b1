"""Call a student's function once, and report what happened as plain data."""

from __future__ import annotations

import builtins
import io
import json
import linecache
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import astuple, dataclass
from types import BuiltinMethodType, FrameType, NoneType

import numpy as np

from autograder.values import NOTHING, Json, Value, pack, printable, unpack, value_of

MOST_PRINTED = 2_000  # characters kept from one call
MOST_FRAMES = 10
BLOCK = "<block "  # how the file name of each of the student's statements begins
ARRAY_AS_NUMBER = "Conversion of an array with ndim > 0 to a scalar"
STOPS = ("timeout", "out-of-memory", "crash")


@dataclass(frozen=True)
class Frame:
    """A line of the student's that was running, and what the variables on it held."""

    file: str
    line: int
    variables: str = ""  # such as "X.shape = (3, 2), type(total) = list"


@dataclass(frozen=True)
class Error:
    type: str  # an exception's class, "library", or one of STOPS
    text: str = ""
    frames: tuple[Frame, ...] = ()  # the innermost last


@dataclass(frozen=True)
class Outcome:
    value: Value = NOTHING
    error: Error | None = None
    changed: tuple[int, ...] = ()  # positions of the arguments that the call altered
    printed: str = ""
    # In a traced call: each number that it computed, and the smallest array's size that held it.
    seen: tuple[tuple[float, int], ...] = ()
    lenient: bool = False  # it took a 1x1 array for a number, as only older NumPy does

    def to_json(self) -> Json:
        error = self.error and astuple(self.error)
        value = self.value.to_json(as_bytes=True)
        return [value, error, self.changed, self.printed, self.seen, self.lenient]

    @staticmethod
    def from_json(data: Json) -> Outcome:
        """Raises ValueError or TypeError on anything else: the sender may be a student's code."""
        value, error, changed, printed, seen, lenient = data
        if error is not None:
            type, text, frames = error
            frames = (
                Frame(str(f), int(n), printable(v[:200])) for f, n, v in frames[-MOST_FRAMES:]
            )
            error = Error(printable(type[:80]), printable(text[:300]), tuple(frames))
        printed = printable(printed[: MOST_PRINTED + 1])
        seen = tuple((float(number), int(size)) for number, size in seen)
        changed = tuple(map(int, changed))
        return Outcome(Value.from_json(value), error, changed, printed, seen, bool(lenient))


class InputCalled(BaseException):
    """Not an Exception, so that `except ValueError: ask again` cannot loop on it."""


class Endless(BaseException):
    """A loop is known never to end."""


class LibraryRefused(ModuleNotFoundError):
    """Graded code imported a library that the homework does not allow."""


CAUGHT = (Exception, SystemExit, InputCalled, Endless)


class _Capped(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: MOST_PRINTED + 1 - self.tell()])
        return len(text)


def _no_input(*_: object) -> str:
    raise InputCalled


@contextmanager
def unattended() -> Iterator[io.StringIO]:
    """Nobody is there to type, prints are kept, and a warning is no failure."""
    vars(builtins).update(input=_no_input, exit=sys.exit, quit=sys.exit, display=print)
    printed = _Capped()
    with (
        redirect_stdout(printed),
        redirect_stderr(printed),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        warnings.filterwarnings("error", ARRAY_AS_NUMBER)  # as it is from NumPy 2.4
        yield printed


def call(function: Callable[..., object], packed: Json) -> tuple[Value, tuple[int, ...]]:
    """What it returned, and the positions of the arguments that it changed."""
    arguments = unpack(packed)
    value = value_of(function(*arguments))
    return value, tuple(i for i, argument in enumerate(arguments) if _differs(argument, packed[i]))


def _differs(argument: object, packed: Json) -> bool:
    now = pack(argument)
    # NaN differs from itself, but its JSON does not.
    return bool(now != packed) and json.dumps(now, default=repr) != json.dumps(packed)


def describe(raised: BaseException) -> Error:
    frames = student_frames(traceback.walk_tb(raised.__traceback__))
    match raised:
        case Endless():
            return Error("timeout", "endless", frames)
        case MemoryError():
            return Error("out-of-memory", "", frames)
        case LibraryRefused():
            return Error("library", raised.name or "", frames)
        case SyntaxError(filename=str(file)) if file.startswith(BLOCK):
            return Error("SyntaxError", raised.msg, (Frame(file, raised.lineno or 1),))
    # NumPy's versions put this in different words.
    if re.search(f"{ARRAY_AS_NUMBER}|converted to Python scalars", str(raised)):
        return Error("TypeError", "an array cannot be converted to one number", frames)
    return Error(type(raised).__name__, str(raised)[:300], frames)


def student_frames(stack: Iterable[tuple[FrameType, int]]) -> tuple[Frame, ...]:
    own = [(frame, line) for frame, line in stack if frame.f_code.co_filename.startswith(BLOCK)]
    return tuple(
        Frame(frame.f_code.co_filename, line, _variables(frame, line))
        for frame, line in own[-MOST_FRAMES:]
    )


def _variables(frame: FrameType, line: int) -> str:
    text = linecache.getline(frame.f_code.co_filename, line).partition("#")[0]
    held = frame.f_locals
    names = dict.fromkeys(re.findall(r"(?<![\w.])\w+", text))
    described = (_variable(name, held[name]) for name in names if name in held)
    return ", ".join([*filter(None, described)][:6])


def _variable(name: str, value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{name}.shape = {value.shape}"
    if type(value) is int and abs(value) < 10**9:
        return f"{name} = {value}"
    kinds = list, tuple, dict, float, BuiltinMethodType, NoneType
    return f"type({name}) = {type(value).__name__}" if isinstance(value, kinds) else ""
