"""Array types, and the one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a function with numba, cached on disk, keeping its signature for type checkers.

    Kernels release the GIL, and divide by zero as NumPy does.
    """
    import numba  # takes 0.2 s, which users of the types alone should not pay

    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", **options)
    return cast(Callable[[Function], Function], compiler)
