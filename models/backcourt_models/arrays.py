"""Array types, and the one way in which kernels are compiled."""

import logging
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
    kernels = b"".join(text for text in sources if b"kernel(" in text or b"@step" in text)
    return f"{zlib.crc32(kernels):08x}"


@cache
def _warn_uncached() -> None:
    logging.getLogger(__name__).warning(
        "compiled kernels cannot be kept, so every start is slow: "
        "set NUMBA_CACHE_DIR to a folder that this user can write"
    )


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a function with numba, cached on disk, keeping its signature for type checkers.

    Kernels release the GIL, and divide by zero as NumPy does.
    """
    import numba  # takes 0.2 s, which users of the types alone should not pay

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


def step(function: Function) -> Function:
    """Compile a kernel that allocates nothing. Without reference counts, passing arrays is free."""
    return kernel(_nrt=False)(function)
