"""Processor instructions that numba has no name for. LLVM has each for every processor."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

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
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        read, keep_close, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, read, keep_close, as_data])

    return types.void(array, index), generate
