"""Typed settings, and their validation from `params.yaml`, `--set` or keyword arguments."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from nextword.base.errors import NextwordError, nearest

Count = Annotated[int, msgspec.Meta(ge=1)]
Natural = Annotated[int, msgspec.Meta(ge=0)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
NonNegative = Annotated[float, msgspec.Meta(ge=0)]
Fraction = Annotated[float, msgspec.Meta(ge=0, lt=1)]
Seed = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]


class BaseSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything that shapes a result. `None` means "chosen from the data".

    A subclass checks one field against another in `__post_init__`, by raising `ValueError`.
    """

    def as_dict(self) -> dict[str, Any]:
        """The settings as plain JSON values."""
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return plain


def parse_settings[S: BaseSettings](cls: type[S], values: Mapping[str, Any], where: str = "") -> S:
    """Build `cls` from a user's values. `where` is the dotted path of the mapping, for messages."""
    types = {field.name: field.type for field in msgspec.structs.fields(cls)}
    prefix = f"{where}." if where else ""
    parsed = {}
    for key, value in values.items():
        if key not in types:
            hint = f"did you mean '{nearest(str(key), types)}'?" if types else "it takes none."
            raise NextwordError(f"Unknown setting '{prefix}{key}': {hint}")
        parsed[key] = _parse_value(types[key], value, prefix + key)
    try:
        return cls(**parsed)
    except (ValueError, TypeError) as error:
        raise NextwordError(f"{where or 'Settings'}: {error}") from None


def _parse_value(annotation: Any, value: Any, key: str) -> Any:
    options = (annotation, *get_args(annotation))
    for option in options:
        nested = isinstance(option, type) and issubclass(option, BaseSettings)
        if nested and isinstance(value, Mapping):
            return parse_settings(option, value, key)
    try:
        parsed = msgspec.convert(value, annotation, strict=False)
    except msgspec.ValidationError as error:
        choices = [str(c) for o in options if get_origin(o) is Literal for c in get_args(o)]
        problem = str(error).replace("`", "")
        problem = problem[0].lower() + problem[1:]
        if problem.startswith("expected array"):
            problem = "write a list in brackets, such as [0, 0, 1]"
        if choices:
            problem = f"did you mean '{nearest(str(value), choices)}'? It is one of "
            problem += ", ".join(choices)
        raise NextwordError(f"'{key}' cannot be {value!r}: {problem}.") from None
    if isinstance(parsed, float) and not math.isfinite(parsed):
        raise NextwordError(f"'{key}' cannot be {value!r}: expected a finite number.")
    return parsed
