"""A user's value as the type of its field: `--set` gives text, and YAML has lists but no tuples.

The rules are those of `msgspec.convert`, which is compiled, and which a GPU machine seldom has.
"""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

_WORDS = {"true": True, "false": False, "1": True, "0": False, "null": None}
_INTEGER = r"-?(0|[1-9][0-9]*)"
_FLOAT = rf"(?i){_INTEGER}(\.[0-9]+)?(e[-+]?[0-9]+)?|-?(inf|infinity|nan)"
_NAMES = {NoneType: "null", list: "array", tuple: "array", dict: "object", Literal: "str"}
_COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


@dataclass(frozen=True)
class Limits:
    """Annotates a field: the bounds of a number, a pattern for text, or a list's least length."""

    ge: float | None = None
    gt: float | None = None
    le: float | None = None
    lt: float | None = None
    pattern: str | None = None
    min_length: int = 0

    def broken_by(self, value: Any) -> str | None:
        if self.pattern and not re.search(self.pattern, value):
            return f"matching regex {self.pattern!r}"
        if self.min_length and len(value) < self.min_length:
            return f"of length >= {self.min_length}"
        for sign, limit in zip(_COMPARISONS, (self.ge, self.gt, self.le, self.lt), strict=True):
            if limit is not None and not _COMPARISONS[sign](value, limit):
                return f"{sign} {type(value)(limit)}"
        return None


def convert(value: Any, annotation: Any, place: str = "") -> Any:
    """A `ValueError` says what was expected instead, and at which `place` within a larger value."""
    union = get_origin(annotation) in (Union, UnionType)
    options = [_unwrapped(own) for own in (get_args(annotation) if union else [annotation])]
    for reading in _readings(value):
        for origin, parts, limits in options:
            if _fits(reading, origin, parts):
                converted = _with_members(reading, origin, parts)
                if broken := limits.broken_by(converted):
                    raise ValueError(f"expected {_name(origin)} {broken}{place}")
                return converted
    names = [_name(origin) for origin, _, _ in options]
    wanted = " | ".join(sorted(names, key=lambda name: name != "int"))
    raise ValueError(f"expected {wanted}, got {_name(type(value))}{place}")


def _unwrapped(annotation: Any) -> tuple[Any, tuple[Any, ...], Limits]:
    limited = get_origin(annotation) is Annotated
    plain, limits = get_args(annotation) if limited else (annotation, Limits())
    return get_origin(plain) or plain, get_args(plain), limits


def _readings(value: Any) -> Iterator[Any]:
    """The value itself, and then what else it could stand for."""
    yield value
    if isinstance(value, str):
        if re.fullmatch(_INTEGER, value):
            yield int(value)
        elif re.fullmatch(_FLOAT, value):
            yield from _readings(float(value))
        if value.lower() in _WORDS:
            yield _WORDS[value.lower()]
    elif isinstance(value, float) and value.is_integer():
        yield int(value)
    elif type(value) is int and value in (0, 1):
        yield bool(value)


def _fits(value: Any, origin: Any, parts: tuple[Any, ...]) -> bool:
    if origin is Literal:
        return isinstance(value, str) and value in parts
    if origin in (list, tuple):
        return isinstance(value, list | tuple | set | frozenset)
    if origin in (int, float):
        return isinstance(value, int | origin) and not isinstance(value, bool)
    return origin is Any or isinstance(value, origin)


def _with_members(value: Any, origin: Any, parts: tuple[Any, ...]) -> Any:
    if origin in (list, tuple):
        return origin(convert(own, parts[0], f" - at $[{i}]") for i, own in enumerate(value))
    if origin is dict:
        return {
            convert(key, parts[0], " - at key in $"): convert(own, parts[1], " - at $[...]")
            for key, own in value.items()
        }
    return float(value) if origin is float else value


def _name(origin: Any) -> str:
    return _NAMES.get(origin) or origin.__name__
