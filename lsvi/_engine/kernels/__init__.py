"""The Numba engine: whole batches of episodes, exact policy evaluation included.

A learner with the class attribute ``_kernel = "name"`` is played by the module of that name, which
has ``player(mdp, learner, rng)``; ``EXAMPLES``, agents on which it is compared with NumPy before
its first use; and perhaps ``finish(learner)``, called after the last batch.

Kernels work in place on the learner's own arrays, and are built from the pieces in ``world`` and
``regression``. They allocate nothing, which lets Numba leave out its reference counting: on small
models that would cost more than the arithmetic.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from lsvi import planning, ridge
from lsvi._engine.kernels.linking import LinkOnly
from lsvi._engine.simulation import Batch

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INTERNAL: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": LinkOnly}

# Numba's cache notices a change to a kernel's own file only, not to the code and constants it uses.
_CONSTANTS = planning.TIE, ridge.REFRESH, ridge.LARGE_STEP, ridge.COLLINEAR, Batch._fields
_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_EDITION = zlib.crc32(_SOURCE + repr(_CONSTANTS).encode())


def piece(function: Function) -> Function:
    """Compile a part of a kernel, to be inlined where it is used. Python cannot call it."""
    return cast(Function, numba.njit(function, forceinline=True, **_INTERNAL))


def summation(function: Function) -> Function:
    """Like ``piece``, but the terms of a sum may be reordered, so that its loop vectorises."""
    flags = {"reassoc", "contract"}
    return cast(Function, numba.njit(function, forceinline=True, fastmath=flags, **_INTERNAL))


def routine(function: Function) -> Function:
    """Like ``piece``, for a long loop: it need not be inlined, and may fuse a multiply and add."""
    return cast(Function, numba.njit(function, fastmath={"contract"}, **_INTERNAL))


def macro(function: Function) -> Function:
    """Like ``piece``, for one that returns a view of an array."""
    return cast(Function, numba.njit(function, inline="always"))


def kernel(function: Function) -> Function:
    """Compile an entry point, and cache it on disk if there is a folder to write to."""
    function.__qualname__ += f"_{_EDITION:08x}"
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:
        return cast(Function, numba.njit(function, nogil=True, **_OPTIONS))
