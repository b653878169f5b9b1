"""Which libraries graded code gets. They are the same on every machine, whatever is installed."""

import itertools
import math
import sys
import traceback
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

from autograder.sandbox.call import BLOCK, LibraryRefused

ALWAYS_ALLOWED = {*sys.stdlib_module_names, "numpy", "matplotlib", "mpl_toolkits", "pylab"}
# These only show things, so graded code gets stand-ins that do nothing.
DISPLAY_HELPERS = {"tqdm", "IPython", "ipywidgets"}


class StandIn:
    """Takes any call and any attribute. `tqdm(items)` still gives the items."""

    def __init__(self, items: Any = ()) -> None:
        self._items = items

    def __call__(self, *arguments: Any, iterable: Any = (), **_: Any) -> "StandIn":
        return StandIn(arguments[0] if arguments else iterable)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("trange", "tnrange"):
            return lambda *bounds, **_: StandIn(range(*bounds))
        return 0 if name in ("n", "value") else StandIn()

    def __iter__(self) -> Iterator[Any]:
        yield from self._items

    def __len__(self) -> int:
        return len(self._items)

    def __enter__(self) -> "StandIn":
        return self

    def __exit__(self, *_: object) -> None:
        pass


class LibraryFinder:
    """First on `sys.meta_path`. A library that is allowed may itself import what it likes."""

    def __init__(self) -> None:
        self.allowed = set(ALWAYS_ALLOWED)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        library = name.partition(".")[0]
        if library in self.allowed or not _is_imported_by_student():
            return None
        if library in DISPLAY_HELPERS:
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        raise LibraryRefused(f"No module named {library!r}", name=library)

    def create_module(self, _: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__getattr__=StandIn().__getattr__, display=print, tqdm=StandIn())


def _is_imported_by_student() -> bool:
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(2)))
    return next(file for file in files if "importlib" not in file).startswith(BLOCK)


def _batched(items: Iterable[Any], size: int) -> Iterator[tuple[Any, ...]]:
    remaining = iter(items)
    return iter(lambda: tuple(itertools.islice(remaining, size)), ())


# Names that only older or only newer versions have, and that mean the same as these.
NUMPY_ALIASES: dict[str, Any] = {
    **{"mat": np.asmatrix, "float_": np.float64, "round_": np.round, "math": math},
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), np.inf),
    **{"NaN": np.nan, "NAN": np.nan, "NINF": -np.inf, "row_stack": np.vstack},
    **{"product": np.prod, "cumproduct": np.cumprod, "alltrue": np.all, "sometrue": np.any},
    **{"pow": np.power, "concat": np.concatenate, "permute_dims": np.transpose, "bool": np.bool_},
    "asfarray": lambda a: np.asarray(a, dtype=float),
    "vecdot": lambda a, b, axis=-1: np.sum(np.multiply(a, b), axis=axis),
    **dict.fromkeys(("trapz", "trapezoid"), vars(np).get("trapezoid") or vars(np)["trapz"]),
    **{"cumulative_sum": np.cumsum, "matrix_transpose": np.transpose},
    "matvec": np.matmul,
    "vecmat": np.matmul,
}
PYTHON_ALIASES: dict[ModuleType, dict[str, Any]] = {
    itertools: {"batched": _batched},
    math: {"sumprod": lambda a, b: sum(x * y for x, y in zip(a, b, strict=True))},
}


def fill_in_missing_names() -> None:
    for module, aliases in (PYTHON_ALIASES | {np: NUMPY_ALIASES}).items():
        vars(module).update(aliases | vars(module))
