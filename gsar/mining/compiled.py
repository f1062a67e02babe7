"""What the search kernels share: compilation without reference counts, bit tricks and a small sort."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from gsar.base.arrays import Array
from gsar.base.runtime import F, kernel, unsigned

# A cast that gives every caller of a step the same types, so that the step compiles once.
signed = cast(Callable[[Any], int], np.int64)


def lean(function: F) -> F:
    """A kernel that allocates nothing. Without reference counts, slices are free and compiling is quicker."""
    compiled: Any = kernel(function)
    if hasattr(compiled, "targetoptions"):  # a plain function under NUMBA_DISABLE_JIT
        compiled.targetoptions.update(_nrt=False, no_cfunc_wrapper=True)
    return cast(F, compiled)


def step(function: F) -> F:
    """A part of lean kernels, which Python never calls."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(error_model="numpy", **options)(function))


def _popcount(_typing: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        position = context.cast(builder, arguments[1], index, numba.intp)
        address = builder.bitcast(builder.gep(data, [position]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, into every cache level, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *flags]
        )
        return context.get_dummy_value()

    return numba.void(array, index), generate


popcount = intrinsic(_popcount)
prefetch = intrinsic(_prefetch)
lowest_bit = trailing_zeros


def record(**fields: type) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


@step
def insert(values: Array, size: int, value: int) -> None:
    """Insert into the ascending `values[:size]`, with no branch to mispredict."""
    for place in range(size):
        values[place], value = min(values[place], value), max(values[place], value)
    values[unsigned(size)] = value


@step
def sort(values: Array) -> None:
    """Insertion sort for a short list, and Shell sort for a long one."""
    if len(values) <= 20:
        for size in range(1, len(values)):
            insert(values, size, values[unsigned(size)])
        return
    gap = 1
    while gap * 9 < len(values):
        gap = gap * 3 + 1
    while gap:
        for unsorted in range(gap, len(values)):
            value, place = values[unsorted], unsorted
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
        gap //= 3


@step
def intersect(left: Array, right: Array, shifts: Array, out: Array) -> int:
    """Write the rows that two bit vectors share, and weigh them. A bit of word w weighs 2 ** shifts[w]."""
    count = 0
    for word in range(len(shifts)):
        shared = left[word] & right[word]
        out[word] = shared
        count += popcount(shared) << shifts[word]
    return count
