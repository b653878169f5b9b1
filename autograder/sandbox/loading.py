"""Inside the child: run a program's statements, and the student's modules that they import."""

import builtins
import errno
import linecache
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any, NoReturn

import numpy as np

from autograder.sandbox.call import BLOCK, CAUGHT, Error, describe
from autograder.sandbox.instruments import compiled
from autograder.sandbox.libraries import LibraryFinder
from autograder.sandbox.loops import Watch
from autograder.sandbox.process import MACHINE_FAILED
from autograder.values import Json

Namespace = dict[str, Any]


class Loader:
    """Also a finder on `sys.meta_path`, for the student's own modules."""

    def __init__(self, reply: Callable[..., None]) -> None:
        self.reply, self.libraries = reply, LibraryFinder()
        self.blocks: dict[int, Json] = {}
        self.modules: dict[str, Sequence[int]] = {}
        self.instruments: Collection[str] = ()
        self.failed: dict[str, Error] = {}  # why each of these names was never bound
        self._compiled: dict[object, CodeType] = {}
        self._imported: set[str] = set()
        sys.meta_path[:0] = self, self.libraries
        vars(builtins).update(
            __importing__=self._importing,
            __watch__=lambda names: Watch(names.split()),
            __unknown__=_unknown_numpy_name,
            __number__=_number,
            __lenient__=lambda held: _OldArray(held) if isinstance(held, np.ndarray) else held,
        )

    def take(self, job: Json) -> None:
        """A statement has the same number in all of a student's jobs."""
        self.blocks |= job["blocks"]
        self.libraries.allowed.update(job["libraries"])
        for number, (text, _) in job["blocks"].items():
            file = f"{BLOCK}{number}>"
            linecache.cache[file] = 0, None, text.split("\n"), file

    def load(self, trial: Json, instruments: Collection[str]) -> Namespace:
        for name in filter(self._is_own, list(sys.modules) if self.modules else ()):
            del sys.modules[name]
        self.modules, self.instruments, self.failed = trial["modules"], instruments, {}
        # A notebook has these even when its set-up cell has been deleted.
        flat = sys.modules["autograder.lesson"].flat
        namespace = {"__name__": "__main__", "np": np, "flat": flat}
        self._run_all(trial["blocks"], namespace, trial["called"])
        self.reply("loading", None)
        return namespace

    def _run_all(self, numbers: Sequence[int], namespace: Namespace, called: Sequence[str]) -> None:
        failures = [number for number in numbers if not self._run(number, namespace, called)]
        for number in failures:  # it may need a cell that is further down, and was run earlier
            if namespace.keys().isdisjoint(self.blocks[number][1]):
                self._run(number, namespace, called)

    def _run(self, number: int, namespace: Namespace, called: Sequence[str]) -> bool:
        binds = self.blocks[number][1]
        before = {n: namespace.get(n, getattr(builtins, n, None)) for n in binds if n in called}
        self.reply("loading", number)
        try:
            exec(self.code(number), namespace)
        except CAUGHT as raised:
            self.failed |= dict.fromkeys(binds, self.cause(raised))
            return False
        # `sum = 0` or `rmse = rmse(y, h)` in scratch work does not take a function away.
        lost = (n for n in before if callable(before[n]) and not callable(namespace.get(n)))
        namespace.update({name: before[name] for name in lost})
        return True

    def code(self, number: int) -> CodeType:
        if (key := (number, *self.instruments)) not in self._compiled:
            text = self.blocks[number][0]
            self._compiled[key] = compiled(text, f"{BLOCK}{number}>", self.instruments)
        return self._compiled[key]

    def cause(self, raised: BaseException) -> Error:
        """For a name that is missing because its statement failed, that first failure."""
        if isinstance(raised, OSError) and raised.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            os._exit(MACHINE_FAILED)
        error = describe(raised)
        if isinstance(raised, NameError | ImportError) or "has no attribute" in error.text:
            for name in re.findall(r"(?:name|variable|attribute) '(\w+)'", error.text)[:1]:
                if first := self.failed.get(name):
                    return replace(first, frames=error.frames + first.frames)
        return error

    @contextmanager
    def _importing(self, module: str, bound: str | None) -> Iterator[None]:
        """The time that a library takes to load is not the student's."""
        is_new = module not in sys.modules and module not in self._imported
        self._imported.add(module)
        if is_new:
            self.reply("importing")
        try:
            yield
        except ImportError as raised:
            if bound is None:
                raise
            self.failed[bound] = self.cause(raised)
        finally:
            if is_new:
                self.reply("imported")

    def _is_own(self, name: str) -> bool:
        return any(f"{module}.".startswith(f"{name}.") for module in self.modules)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if not self._is_own(name) or name.partition(".")[0] in (*sys.stdlib_module_names, "numpy"):
            return None
        is_package = any(module.startswith(f"{name}.") for module in self.modules)
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = f"{module.__name__}.py"
        self._run_all(self.modules.get(module.__name__, ()), vars(module), ())


def _unknown_numpy_name(name: str) -> NoReturn:
    raise AttributeError(f"np.{name} is not available")


def _number(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


class _OldArray:
    """What an array could do in NumPy 1.26, and cannot now."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __getitem__(self, index: Any) -> Any:
        return self.array[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.array[index] = _number(value)

    def ptp(self, *arguments: Any, **options: Any) -> Any:
        return np.ptp(self.array, *arguments, **options)
