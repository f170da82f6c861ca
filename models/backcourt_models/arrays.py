"""Array types, and the one way in which kernels are compiled."""

import logging
import re
import sys
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _fingerprint(folder: Path) -> str:
    """A hash of the files in a folder that declare kernels."""
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    kernels = b"".join(text for text in sources if re.search(rb"kernel\(|@step|@inlined", text))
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


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a function with numba, cached on disk, keeping its signature for type checkers.

    Kernels release the GIL, and divide by zero as NumPy does.
    """
    import numba  # takes 0.2 s, which users of the types alone should not pay

    _announce_compiling()

    def compiled(function: Function) -> Function:
        # numba names its cache after the function and watches only that function's file. Without
        # this, an upgrade that changes a kernel there or here would leave callers running old code.
        folders = {Path(function.__code__.co_filename).parent, Path(__file__).parent}
        function.__qualname__ += "_" + "".join(sorted(map(_fingerprint, folders)))
        compiler = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
        try:
            return cast(Function, compiler(cache=True))
        except RuntimeError:  # neither the installation nor the user's cache folder is writable
            _warn_uncached()
            return cast(Function, compiler())

    return compiled


def step(function: Function, **options: Any) -> Function:
    """Let kernels call a function that allocates nothing. Called from Python, it stays Python.

    Without reference counts, passing arrays is cheap. Without an entry from Python, it compiles
    in half the time, and is cached as a part of its callers.
    """
    from numba.extending import register_jitable

    options = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"} | options
    return cast(Function, register_jitable(**options)(function))


def inlined(function: Function) -> Function:
    """A `step` that runs for every frame, and for which even a call would cost too much."""
    return step(function, forceinline=True)
