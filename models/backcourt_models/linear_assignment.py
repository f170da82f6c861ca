"""SciPy's `linear_sum_assignment`, without the rest of `scipy.optimize`.

Importing that package takes as long as analyzing a whole match, and every command would pay for it.
The solver is an extension module that needs only NumPy, so it is loaded by itself.
"""

from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import TYPE_CHECKING

import scipy

__all__ = ["linear_sum_assignment"]

if TYPE_CHECKING:
    from scipy.optimize import linear_sum_assignment
else:
    _folder = Path(scipy.__file__).with_name("optimize")
    _spec = PathFinder.find_spec("scipy.optimize._lsap", [str(_folder)])
    _spec.loader.exec_module(_solver := module_from_spec(_spec))
    linear_sum_assignment = _solver.linear_sum_assignment
