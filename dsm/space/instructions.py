"""Processor instructions that numba has no name for. LLVM has each for every processor."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

CACHE_LINE = 64
# A kernel calls these without their first parameter, which a type checker cannot see.
instruction: Any = intrinsic


@instruction
def trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """The place of the lowest set bit of an integer that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return bits(bits), generate


@instruction
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to load `array[index]`, of a contiguous array, into the cache. It never faults."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        emit_prefetch(builder, builder.gep(data, [arguments[1]]))

    return types.void(array, index), generate


def emit_prefetch(builder: Any, pointer: Any, size: int = 1) -> None:
    """Within an instruction: prefetch `size` bytes from `pointer` on."""
    integer, address = cgutils.int32_t, cgutils.voidptr_t
    signature = ir.FunctionType(ir.VoidType(), [address, integer, integer, integer])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    for_reading, into_nearest_cache, as_data = integer(0), integer(3), integer(1)
    for offset in range(0, size, CACHE_LINE):
        line = builder.gep(builder.bitcast(pointer, address), [integer(offset)])
        builder.call(function, [line, for_reading, into_nearest_cache, as_data])
