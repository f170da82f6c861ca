"""Array types, and the one way in which kernels are compiled."""

import logging
import re
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def on_cache_line[Number: np.generic](array: NDArray[Number]) -> NDArray[Number]:
    """A contiguous copy that starts on a cache line, so that no vector load straddles two."""
    line = 64
    spare = np.empty(array.size + line, array.dtype)
    copy = spare[-spare.ctypes.data % line // spare.itemsize :][: array.size].reshape(array.shape)
    copy[...] = array
    return copy


def _package_of(file: str) -> Path:
    """The folder of the top-level package that holds a file."""
    folder = Path(file).parent
    while (folder.parent / "__init__.py").exists():
        folder = folder.parent
    return folder


@cache
def _fingerprint(folder: Path) -> str:
    """A hash of the files under a folder that declare kernels."""
    sources = (path.read_bytes() for path in sorted(folder.rglob("*.py")))
    kernels = b"".join(
        text for text in sources if re.search(rb"kernel\(|@step|@inlined|@vec", text)
    )
    return f"{zlib.crc32(kernels):08x}"


@cache
def _warn_uncached() -> None:
    logging.getLogger(__name__).warning(
        "compiled kernels cannot be kept, so every start is slow: "
        "set NUMBA_CACHE_DIR to a folder that this user can write"
    )


@cache
def _announce_compiling() -> None:
    """Tell a person at a terminal, once, why the first run stands still."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        pending = True

        def on_start(self, _: object) -> None:
            if self.pending and sys.stderr and sys.stderr.isatty():
                print("Compiling for this computer. Later runs skip this.", file=sys.stderr)
            self.pending = False

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Notice())


def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Compile a function with numba, cached on disk, keeping its signature for type checkers.

    Kernels release the GIL, and divide by zero as NumPy does.
    """
    import numba  # takes 0.2 s, which users of the types alone should not pay

    from backcourt_models.linking import KernelCache, KernelCompiler

    options = {"nogil": True, "error_model": "numpy", "pipeline_class": KernelCompiler} | options
    _announce_compiling()

    def compiled(function: Function) -> Function:
        # numba names its cache after the function and watches only that function's file. Without
        # this, an upgrade that changes a kernel there or here would leave callers running old code.
        folders = {_package_of(function.__code__.co_filename), _package_of(__file__)}
        function.__qualname__ += "_" + "".join(sorted(map(_fingerprint, folders)))
        dispatcher = numba.njit(function, no_cfunc_wrapper=True, **options)
        try:
            dispatcher._cache = KernelCache(function)
        except RuntimeError:  # neither the installation nor the user's cache folder is writable
            _warn_uncached()
        return cast(Function, dispatcher)

    return compiled


def step[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Let kernels call a function that allocates nothing. Called from Python, it stays Python.

    Without reference counts, passing arrays is cheap. Without an entry from Python, it compiles
    in half the time, and is cached as a part of its callers.
    """
    from numba.extending import register_jitable

    from backcourt_models.linking import StepCompiler

    options = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"} | options
    return cast(Function, register_jitable(pipeline_class=StepCompiler, **options)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A `step` that runs for every frame, and for which even a call would cost too much."""
    return step(function, forceinline=True)


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """A `step` that never sees NaN or infinity, so that its loops can use vector instructions."""
    return step(function, fastmath={"nnan", "ninf", "nsz", "contract"}, forceinline=True)
