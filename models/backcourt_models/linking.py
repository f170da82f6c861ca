"""Has numba optimise each kernel once, with the steps that it calls, and load it quickly.

By itself, numba optimises every function and makes machine code of it, and does both again in each
of its callers. The per-frame loop calls seventy functions, many levels deep, so nearly half of a
first run would go into code that never runs.

All use of numba's private parts is here, but for the line of `arrays.kernel` that gives a kernel
its cache. After an upgrade, tests/models/test_linking.py tells whether they still work as they did.
"""

from typing import Any

from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys


class _StepLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Set the code aside for its callers as it is, and leave none to be compiled here."""
        self._shared_module = self._final_module.clone()
        _set_linkage(self._shared_module, "external", "linkonce_odr")
        for linkage in ("external", "linkonce_odr"):
            _set_linkage(self._final_module, linkage, "available_externally")


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Make the steps private, so that LLVM can drop the arguments that they do not use."""
        _set_linkage(self._final_module, "linkonce_odr", "internal")
        super()._optimize_final_module()


def _set_linkage(module: Any, old: str, new: str) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage.name == old:
            function.linkage = new


class StepCompiler(Compiler):  # type: ignore[misc]
    """The `pipeline_class` of a function that only compiled code calls."""

    library: type = _StepLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class KernelCompiler(StepCompiler):
    """The `pipeline_class` of a function that Python calls."""

    library = _KernelLibrary


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Loads a kernel's machine code without first importing all that numba could compile.

    That would take a third of a second, since it includes SciPy's linear algebra.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
