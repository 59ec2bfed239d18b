"""A number type for kernels: one unit's float32 values on 64 rows, kept in vector registers.

A loop over a unit's inputs can then add to its sums without storing them, which the compiler's
own vectoriser cannot do. Strips take arithmetic, `min` and `max`, with each other or a number.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba import extending, types

# Several registers wide, so that the processor has independent sums to work on.
ROWS = 64
Strip: TypeAlias = Any

_VECTOR, _PLACES = ir.VectorType(ir.FloatType(), ROWS), ir.VectorType(ir.IntType(32), ROWS)
_intrinsic = cast(Callable[[Callable[..., Any]], Callable[..., Any]], extending.intrinsic)


class _StripType(types.Type):  # type: ignore[misc]
    """What numba knows a strip by."""


_STRIP = _StripType("Strip")
extending.register_model(_StripType)(partial(extending.models.PrimitiveModel, be_type=_VECTOR))


@extending.lower_cast(types.Number, _StripType)  # type: ignore[untyped-decorator]
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    number = context.cast(builder, value, source, types.float32)
    first = builder.insert_element(_VECTOR(None), number, _PLACES.element(0))
    return builder.shuffle_vector(first, _VECTOR(None), _PLACES(None))


def _teach(operation: Any, emit: Callable[..., Any]) -> None:
    def typer(left: Any, right: Any) -> Any:
        fits = all(kind == _STRIP or isinstance(kind, types.Number) for kind in (left, right))
        return _STRIP if fits and _STRIP in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(context.cast(builder, *pair, _STRIP) for pair in pairs))

    extending.type_callable(operation)(lambda context: typer)
    for kinds in (_STRIP, _STRIP), (_STRIP, types.Number), (types.Number, _STRIP):
        extending.lower_builtin(operation, *kinds)(lower)


def _extreme(symbol: str, builder: Any, first: Any, second: Any) -> Any:
    """As in Python, a NaN in the first place is passed on."""
    return builder.select(builder.fcmp_ordered(symbol, second, first), second, first)


_teach(operator.add, ir.IRBuilder.fadd)
_teach(operator.sub, ir.IRBuilder.fsub)
_teach(operator.mul, ir.IRBuilder.fmul)
_teach(operator.truediv, ir.IRBuilder.fdiv)
_teach(min, partial(_extreme, "<"))
_teach(max, partial(_extreme, ">"))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [values[1]])


@_intrinsic
def filled(context: Any, number: Any) -> Any:
    """The number on every row."""
    return _STRIP(number), lambda c, builder, _, values: c.cast(builder, values[0], number, _STRIP)


@_intrinsic
def load(context: Any, memory: Any, place: Any) -> Any:
    """The `place`-th strip of a C-ordered float32 array. Nothing checks the index."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _STRIP(memory, types.intp), lower


@_intrinsic
def store(context: Any, memory: Any, place: Any, strip: Any) -> Any:
    """The reverse of `load`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.none(memory, types.intp, _STRIP), lower


@_intrinsic
def total(context: Any, strip: Any) -> Any:
    """The sum over the rows, by adding halves."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (left,) = values
        while half := left.type.count // 2:
            places = ir.VectorType(_PLACES.element, half)
            halves = (places(list(range(start, start + half))) for start in (0, half))
            left = builder.fadd(*(builder.shuffle_vector(left, left, one) for one in halves))
        return builder.extract_element(left, _PLACES.element(0))

    return types.float32(_STRIP), lower
