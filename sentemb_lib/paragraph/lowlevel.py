"""What the kernels need from the machine: vector arithmetic, random numbers and fast memory."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types, uint64
from numba.extending import intrinsic

from .._support.keys import cache_key

CACHE_LINE = 64  # bytes

_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},  # sums may be vectorised; NaN stays NaN
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,  # kernels allocate nothing, so they need no reference counts
}
_NO_WRAPPER: dict[str, Any] = {"no_cpython_wrapper": True}
#: For a function that only other compiled functions call.
inline: Any = njit(forceinline=True, **_OPTIONS, **_NO_WRAPPER)


def kernel(function: Any) -> Any:
    """Compile a function that Python calls. It releases the GIL, and its machine code is kept.

    Numba watches only the function's own file, but stores the code under the function's name. So
    the name carries the key of everything that the file imports.
    """
    function.__qualname__ += f"#{cache_key(modules=[function.__module__])[:12]}"
    return njit(cache=True, nogil=True, **_OPTIONS)(function)


@inline
def dot(x: np.ndarray, y: np.ndarray) -> Any:
    """Return ⟨x, y⟩."""
    total = np.float32(0)
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@inline
def add(y: np.ndarray, a: float, x: np.ndarray) -> None:
    """Do y += a · x. A longer x is read only as far as y goes."""
    for i in range(len(y)):
        y[i] += np.float32(a) * x[i]


@inline
def put(y: np.ndarray, a: float, x: np.ndarray) -> None:
    """Do y = a · x."""
    for i in range(len(y)):
        y[i] = np.float32(a) * x[i]


@inline
def random_bits(state: np.ndarray) -> Any:
    """Advance ``state[0]``, and return 64 random bits. This is the SplitMix64 generator."""
    state[0] += uint64(0x9E3779B97F4A7C15)
    x = state[0]
    x = (x ^ (x >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> uint64(27))) * uint64(0x94D049BB133111EB)
    return x ^ (x >> uint64(31))


@inline
def uniform(state: np.ndarray) -> float:
    """Return a random number in [0, 1)."""
    return (random_bits(state) >> uint64(11)) * 2.0**-53


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        read, keep, data = flag(0), flag(3), flag(1)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), read, keep, data])

    return types.void(address), emit


@inline
def prefetch_row(matrix: np.ndarray, row: int) -> None:
    """Ask the processor to start loading a row that is needed soon. It changes no result."""
    start = np.int64(matrix.ctypes.data) + row * matrix.strides[0]
    size = min(matrix.strides[0], 8 * CACHE_LINE)  # it follows a longer row by itself
    for offset in range(0, size, CACHE_LINE):
        _prefetch(start + offset)  # type: ignore[call-arg]


def aligned(values: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """Return a writable copy on cache lines of its own, which no other thread's data shares."""
    size = values.size * np.dtype(dtype).itemsize
    memory = np.empty(size + 2 * CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    result: np.ndarray = memory[start : start + size].view(dtype).reshape(values.shape)
    result[...] = values
    return result
