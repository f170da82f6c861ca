import numba
import numpy as np
import pytest
from numba.core.codegen import JITCodeLibrary

from backcourt_models.arrays import step
from backcourt_models.linking import KernelCompiler


@step
def share(part, whole):
    if whole == 0:
        raise ValueError("there is nothing to share")
    return part / whole


@step
def first_share(numbers):
    return share(numbers[0], numbers[0] + numbers[1])


def test_steps_become_machine_code_only_within_their_kernel(monkeypatch):
    compiled, finalize = [], JITCodeLibrary._finalize_specific

    def noting(library):
        emitted = (each for each in library._final_module.functions if not each.is_declaration)
        compiled.extend(each.name for each in emitted if each.linkage.name == "external")
        finalize(library)

    monkeypatch.setattr(JITCodeLibrary, "_finalize_specific", noting)

    @numba.njit(pipeline_class=KernelCompiler)
    def percent(numbers):
        return 100 * first_share(numbers)

    assert percent(np.array([1.0, 3.0])) == 25
    assert any("percent" in name for name in compiled)
    assert not any("share" in name for name in compiled)
    with pytest.raises(ValueError, match="nothing to share"):
        percent(np.zeros(2))
