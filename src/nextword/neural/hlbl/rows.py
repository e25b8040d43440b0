"""A row of a table as one Numba value, held in the processor's vector registers.

A loop over 100 features spends most of its time on set-up and leftovers. Here the width is part
of the table's type, so `a * b + c` on rows compiles to a few straight instructions. LLVM maps
them to whatever vectors the processor has. Nothing checks an index.
"""

import operator
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

AlignedRows = NDArray[np.void]
# Numba's own annotation keeps the first parameter, which callers do not pass.
intrinsic: Any = extending.intrinsic

_LANES = 16  # floats in a cache line
_BLOCK = ir.VectorType(ir.FloatType(), _LANES)
_INT = ir.IntType(32)
# Numba keys its cache on types, not on imported source, so the type names this file's contents.
_FIELD = f"row{zlib.crc32(Path(__file__).read_bytes())}"


def aligned_rows(rows: int, features: int) -> AlignedRows:
    """Zeroed rows of at least `features` floats, each on cache lines of its own."""
    width = -(-features // _LANES) * _LANES
    memory = np.zeros(rows * width + _LANES, np.float32)
    skip = -memory.ctypes.data // 4 % _LANES
    return memory[skip : skip + rows * width].view([(_FIELD, np.float32, (width,))])


def as_matrix(table: AlignedRows) -> NDArray[np.float32]:
    """The table's own memory, as (rows, width)."""
    return table[_FIELD]


class _Row(types.Type):
    def __init__(self, blocks: int) -> None:
        self.blocks = blocks
        super().__init__(f"Row({blocks})")


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: _Row) -> None:
        super().__init__(manager, row, ir.ArrayType(_BLOCK, row.blocks))


def _row_of(table: Any) -> _Row:
    return _Row(table.dtype.size // (4 * _LANES))


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Where each block of row `args[1]` of the table `args[0]` lies."""
    table = signature.args[0]
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    data = context.make_array(table)(context, builder, args[0]).data
    first = builder.bitcast(builder.gep(data, [index]), _BLOCK.as_pointer())
    return [builder.gep(first, [_INT(block)]) for block in range(_row_of(table).blocks)]


def _blocks(context: Any, builder: Any, value: Any, kind: Any, row: _Row) -> list[Any]:
    """The blocks of a row, or of a number repeated along one."""
    if isinstance(kind, _Row):
        return [builder.extract_value(value, block) for block in range(row.blocks)]
    number = context.cast(builder, value, kind, types.float32)
    lane = builder.insert_element(_BLOCK(None), number, _INT(0))
    return [builder.shuffle_vector(lane, lane, ir.VectorType(_INT, _LANES)(None))] * row.blocks


@intrinsic
def zeros(_: Any, table: Any) -> Any:
    """A row of zeros as wide as the table's."""
    row = _row_of(table)
    return row(table), lambda *_: ir.ArrayType(_BLOCK, row.blocks)(None)


@intrinsic
def load(_: Any, table: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, signature, args)
        return cgutils.pack_array(builder, [builder.load(at, align=4) for at in addresses])

    return _row_of(table)(table, index), emit


@intrinsic
def store(_: Any, table: Any, index: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for block, at in enumerate(_addresses(context, builder, signature, args)):
            builder.store(builder.extract_value(args[2], block), at, align=4)

    return types.void(table, index, row), emit


@intrinsic(prefer_literal=True)
def prefetch(_: Any, table: Any, index: Any, to_write: Any) -> Any:
    """Start to bring a row into the cache, without waiting for it. `to_write` is a constant."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        use, keep_close, data = _INT(int(to_write.literal_value)), _INT(3), _INT(1)
        for at in _addresses(context, builder, signature, args):
            builder.call(fetch, [builder.bitcast(at, cgutils.voidptr_t), use, keep_close, data])

    return types.void(table, index, to_write), emit


@intrinsic
def total(_: Any, row: Any) -> Any:
    """The sum of a row's features."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block, *others = _blocks(context, builder, args[0], row, row)
        for other in others:
            block = builder.fadd(block, other, flags=["contract"])
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _BLOCK])
        name = f"llvm.vector.reduce.fadd.v{_LANES}f32"
        add = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add, [ir.FloatType()(-0.0), block], fastmath=["reassoc"])

    return types.float32(row), emit


def _define(instruction: str, *operators: Callable[[Any, Any], Any]) -> None:
    """Make `operators` work feature by feature, on a row and a row or a number."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            lefts = _blocks(context, builder, args[0], left, left)
            rights = _blocks(context, builder, args[1], right, left)
            combine = getattr(builder, instruction)
            blocks = [
                combine(*pair, flags=["contract"]) for pair in zip(lefts, rights, strict=True)
            ]
            return cgutils.pack_array(builder, blocks)

        return left(left, right), emit

    def choose(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if isinstance(left, _Row) else None

    for python_operator in operators:
        overload(python_operator)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fmul", operator.mul, operator.imul)
