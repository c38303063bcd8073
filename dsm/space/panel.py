"""Panels: dense matrices narrow enough for a sum of their rows to stay in registers.

A sparse × dense product is a weighted sum of dense rows for each sparse row. Compilers keep such
a sum in memory, at a load and a store for each term, so its loop is written in LLVM's vector
types. They are portable: LLVM lowers them to whatever the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import DTypeLike

from dsm.arrays import FloatArray
from dsm.space.instructions import CACHE_LINE, emit_prefetch, instruction

WIDTH = 32
# Terms between asking for a row and using it: enough to hide a read from the last-level cache.
_LOOKAHEAD = 24


def new_panel(rows: int, dtype: DTypeLike) -> FloatArray:
    """Zeros of shape (rows, WIDTH), aligned so that no row touches a spare cache line."""
    size = rows * WIDTH * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, dtype=np.uint8)
    skip = -memory.ctypes.data % CACHE_LINE
    return memory[skip : skip + size].view(dtype).reshape(rows, WIDTH)


@instruction
def add_rows(
    typing: Any, total: Any, panel: Any, rows: Any, weights: Any, start: Any, stop: Any
) -> Any:
    """In a kernel: `total += weights[i] * panel[rows[i]]` for i from start to stop, in order.

    `total` is a row of a panel of the same type. All arrays are contiguous; no bound is checked.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        total_array, panel_array, row_array, weight_array = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:4], arguments[:4], strict=True)
        )
        vector = ir.VectorType(context.get_data_type(panel.dtype), WIDTH)
        alignment = panel.dtype.bitwidth // 8
        index = context.get_value_type(types.intp)
        last = builder.sub(row_array.nitems, index(1))

        def read(array: Any, position: Any, kind: Any, wanted: Any) -> Any:
            value = builder.load(builder.gep(array.data, [position]))
            return context.cast(builder, value, kind.dtype, wanted)

        def panel_row(position: Any) -> Any:
            first = builder.bitcast(panel_array.data, vector.as_pointer())
            return builder.gep(first, [read(row_array, position, rows, types.intp)])

        target = builder.bitcast(total_array.data, vector.as_pointer())
        running = cgutils.alloca_once_value(builder, builder.load(target, align=alignment))
        with cgutils.for_range_slice(builder, arguments[4], arguments[5], index(1)) as (
            position,
            _,
        ):
            ahead = builder.add(position, index(_LOOKAHEAD))
            ahead = builder.select(builder.icmp_signed("<", ahead, last), ahead, last)
            emit_prefetch(builder, panel_row(ahead), WIDTH * alignment)

            weight = _broadcast(builder, read(weight_array, position, weights, panel.dtype))
            row = builder.load(panel_row(position), align=alignment)
            term = builder.fmul(weight, row, flags=["contract"])
            builder.store(builder.fadd(builder.load(running), term, flags=["contract"]), running)
        builder.store(builder.load(running), target, align=alignment)

    return types.void(total, panel, rows, weights, types.intp, types.intp), generate


@instruction
def prefetch_row(typing: Any, row: Any) -> Any:
    """In a kernel: start to bring a panel's row into the cache, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(row)(context, builder, arguments[0])
        emit_prefetch(builder, array.data, WIDTH * row.dtype.bitwidth // 8)

    return types.void(row), generate


def _broadcast(builder: Any, value: Any) -> Any:
    zeros = ir.VectorType(value.type, WIDTH)(None)
    first_lane = ir.VectorType(cgutils.int32_t, WIDTH)(None)
    vector = builder.insert_element(zeros, value, cgutils.int32_t(0))
    return builder.shuffle_vector(vector, zeros, first_lane)
