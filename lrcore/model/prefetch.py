"""The processor's prefetch instruction, for kernels. It changes no result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Start loading the memory at `address`, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, number = builder.inttoptr(arguments[0], ir.PointerType(ir.IntType(8))), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        for_reading, keep_close, is_data = number(0), number(3), number(1)
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(instruction, [pointer, for_reading, keep_close, is_data])

    return types.void(types.intp), generate
