"""Arguments and returned values as plain data, which is all that crosses a process boundary."""

from __future__ import annotations

import hashlib
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Json = Any

MOST_NUMBERS = 10_000
MOST_PARTS = 6
DEEPEST = 4
LONGEST_SHOWN = 30  # entries
# Formulas that diverge reach inf or NaN by different routes, so all of those count as one value.
HUGE = 1e30


@dataclass(frozen=True)
class Value:
    """An array of numbers or, for anything else, a short text. A short tuple keeps its parts."""

    shape: tuple[int, ...] = ()
    numbers: tuple[float, ...] = ()
    text: str | None = None
    parts: tuple[Value, ...] = ()

    @property
    def form(self) -> str:
        """What must agree before numbers are compared. A row, a column and a flat array agree."""
        return self.text or "x".join(str(size) for size in self.shape if size != 1)

    @property
    def is_finite(self) -> bool:
        return all(math.isfinite(n) for part in (self, *self.parts) for n in part.numbers)

    def agrees(self, expected: Value, tolerance: float) -> bool:
        is_alike = self.shape == expected.shape and self.text == expected.text
        if not is_alike and self.form != expected.form:
            return False
        if self.numbers == expected.numbers:
            return True
        if len(self.numbers) > 12:
            with np.errstate(all="ignore"):  # an infinity is just a wrong answer
                both = np.array(self.numbers), np.array(expected.numbers)
                return bool(close(*both, tolerance).all())
        pairs = zip(self.numbers, expected.numbers, strict=True)
        return all(close(a, b, tolerance) for a, b in pairs)

    def to_json(self, *, as_bytes: bool = False) -> Json:
        """Numbers as bytes, in hexadecimal, are ten times as quick to write and to read."""
        numbers = self.numbers
        written = struct.pack(f"{len(numbers)}d", *numbers).hex() if as_bytes else numbers
        return [self.shape, written, self.text, [p.to_json(as_bytes=as_bytes) for p in self.parts]]

    @staticmethod
    def from_json(data: Json) -> Value:
        """Raises ValueError or TypeError on anything else: the sender may be a student's code."""
        shape, written, text, parts = data
        if isinstance(written, str):
            numbers = tuple(memoryview(bytes.fromhex(written)).cast("d"))
        else:
            numbers = tuple(map(float, written))
        shape = tuple(map(int, shape))
        size = 0 if text else math.prod(shape)
        if len(numbers) != size or size > MOST_NUMBERS or min(shape, default=0) < 0:
            raise ValueError("the numbers do not fill the shape")
        text = printable(str(text)[:80]) if text else None
        if text and text[0].isdigit():
            raise ValueError("a text that looks like a shape")
        return Value(shape, numbers, text, tuple(map(Value.from_json, parts[:MOST_PARTS])))


NOTHING = Value(text="None")


def close(yours: Any, expected: Any, tolerance: float) -> Any:
    """The one comparison, for passing and for naming a mistake, of numbers or of arrays."""
    gap = abs(yours - expected)
    # Rounding to four decimals is about as large as the tolerance, so luck would decide it.
    is_rounded = (gap < 5.1e-5) & (abs((yours * 1e4 + 0.5) % 1 - 0.5) < 1e-6)
    return (gap <= tolerance * (1 + abs(expected))) | is_rounded


def value_of(thing: object, *, with_parts: bool = True) -> Value:
    if isinstance(thing, float):
        return Value((), (float(thing),))
    parts: tuple[Value, ...] = ()
    if with_parts and (items := _items(thing)) and len(items) <= MOST_PARTS:
        parts = tuple(value_of(item, with_parts=False) for item in items)
    if thing is None:
        return NOTHING
    if isinstance(thing, str):
        return Value(text=repr(str(thing)[:60]))
    try:
        array = as_array(thing)
    except (TypeError, ValueError, OverflowError):
        kinds = ", ".join(type(item).__name__ for item in _items(thing)[:MOST_PARTS])
        return Value(text=f"{type(thing).__name__}({kinds or '...'})"[:80], parts=parts)
    if array.size > MOST_NUMBERS:
        return Value(text=f"array{array.shape}", parts=parts)
    return Value(array.shape, tuple(array.ravel().tolist()), None, parts)


def as_array(thing: object, depth: int = 0) -> Array:
    """Floats from any accepted style, such as `[1.0, array([2.0])]`. Never from text or None."""
    if type(thing) is np.ndarray and thing.dtype.kind == "f":
        return thing.astype(float, copy=False)
    if items := _items(thing):
        if depth > DEEPEST or len(items) > MOST_NUMBERS:
            raise ValueError("too deep or too long")
        if all(isinstance(item, float) for item in items):
            return np.array(items)
        arrays = [as_array(item, depth + 1) for item in items]
        if len({array.shape for array in arrays}) > 1:
            arrays = [array.squeeze() for array in arrays]
        return np.array(arrays)
    array = np.asarray(thing)
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False)
    if array.dtype.kind == "O" and array.ndim == 0 and hasattr(thing, "__float__"):
        return np.array(float(thing))  # a Fraction, a Decimal or a very large int
    raise TypeError("not numbers")


def _items(thing: object) -> Sequence[object]:
    if isinstance(thing, np.ndarray):
        return list(thing.tolist()) if thing.dtype.kind == "O" and thing.ndim else ()
    return thing if isinstance(thing, list | tuple) else ()


def signature(values: Sequence[Value]) -> tuple[str, Array]:
    """Many values as a digest of their forms and one row of numbers, to be looked up in a key."""
    forms = ",".join(value.form for value in values).encode()
    row = np.array([number for value in values for number in value.numbers])
    return hashlib.sha256(forms).hexdigest()[:12], np.where(np.abs(row) < HUGE, row, HUGE)


def pack(argument: object) -> Json:
    if isinstance(argument, np.ndarray):
        return {"array": argument.tolist()}
    if isinstance(argument, dict):
        return {"dict": [[pack(key), pack(value)] for key, value in argument.items()]}
    if isinstance(argument, list | tuple):
        return [pack(item) for item in argument]
    return argument.item() if isinstance(argument, np.generic) else argument


def unpack(data: Json) -> Any:
    """A fresh copy of the argument that `pack` was given."""
    if isinstance(data, list):
        return [unpack(item) for item in data]
    if not isinstance(data, dict):
        return data
    if "array" in data:
        return np.array(data["array"])
    return {unpack(key): unpack(value) for key, value in data["dict"]}


def show(thing: object, digits: int = 4) -> str:
    """A value or an argument on one line, short enough to check by hand."""
    match thing:
        case Value(text=str(), parts=[_, *_]):
            return show(thing.parts, digits)
        case Value(text=str(text)):
            return text
        case Value():
            return show(np.reshape(thing.numbers, thing.shape), digits)
        case np.ndarray():
            return show(thing.tolist(), digits)
        case list() | tuple():
            is_long = len(thing) > LONGEST_SHOWN
            shown = [show(item, digits) for item in thing[: 3 if is_long else None]]
            return "[" + ", ".join(shown + ["..."] * is_long) + "]" + f" ({len(thing)})" * is_long
        case dict():
            return "{" + ", ".join(f"{key}: {show(thing[key], digits)}" for key in thing) + "}"
        case float() if 1 <= abs(thing) < 1e9:
            return f"{thing:.{digits}f}".rstrip("0").rstrip(".")
        case float():
            return f"{thing + 0.0:.{digits}g}"
    return repr(thing)


def show_apart(yours: Value, expected: Value) -> tuple[str, str]:
    """With enough digits to tell them apart. Of two long arrays, the place that differs most."""
    if yours.form == expected.form and len(yours.numbers) > LONGEST_SHOWN:
        gaps = np.abs(np.subtract(yours.numbers, expected.numbers)) / (1 + np.abs(expected.numbers))
        at = int(gaps.argmax())
        place = [int(index) for index in np.unravel_index(at, expected.shape)]
        return f"{place}: {show(yours.numbers[at])}", f"{place}: {show(expected.numbers[at])}"
    digits = next((d for d in (4, 6) if show(yours, d) != show(expected, d)), 8)
    return show(yours, digits), show(expected, digits)


def printable(text: str) -> str:
    """Without the control characters that could redraw a terminal or break an XML file."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t\u3000\xa0" else "?" for c in text)
