"""A compiler for the parts of a kernel, which are only ever linked into it.

Numba would optimise each part and turn it into machine code, and then do both again in every
caller. Leaving both to the kernel saves a third of the wait. It takes a private method of Numba's,
so a later Numba than the tested one compiles the parts in its usual way.
"""

from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

LATEST_TESTED = (0, 68)


class _Part(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Keep a copy for callers, and mark this one as needing no machine code."""
        shared, own = self._final_module.clone(), self._final_module
        for module, linkage in [(shared, "linkonce_odr"), (own, "available_externally")]:
            for function in module.functions:
                if not function.is_declaration and function.linkage.name != "internal":
                    function.linkage = linkage
        self._shared_module = shared


class LinkOnly(Compiler):
    def compile_extra(self, func: Any) -> Any:
        if numba.version_info.short <= LATEST_TESTED:
            codegen = self.state.targetctx.codegen()
            self.state.library = _Part(codegen, func.__qualname__)  # type: ignore[no-untyped-call]
        return super().compile_extra(func)  # type: ignore[no-untyped-call]
