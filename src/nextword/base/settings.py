"""Typed settings, and their validation from `params.yaml`, `--set` or keyword arguments."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Annotated, Any, Literal, dataclass_transform, get_args, get_origin

from nextword.base.conversion import Limits, convert
from nextword.base.errors import NextwordError, nearest

Count = Annotated[int, Limits(ge=1)]
Natural = Annotated[int, Limits(ge=0)]
Positive = Annotated[float, Limits(gt=0)]
NonNegative = Annotated[float, Limits(ge=0)]
Fraction = Annotated[float, Limits(ge=0, lt=1)]
Seed = Annotated[int, Limits(ge=0, le=2**32 - 1)]


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class BaseSettings:
    """Everything that shapes a result. `None` means "chosen from the data".

    A subclass is a frozen dataclass. It checks one field against another in `__post_init__`, by
    raising `ValueError`.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    def as_dict(self) -> dict[str, Any]:
        """The settings as plain JSON values."""
        plain: dict[str, Any] = json.loads(json.dumps(asdict(self)))
        return plain


def parse_settings[S: BaseSettings](cls: type[S], values: Mapping[str, Any], where: str = "") -> S:
    """Build `cls` from a user's values. `where` is the dotted path of the mapping, for messages."""
    types = {field.name: field.type for field in fields(cls)}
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
        parsed = convert(value, annotation)
    except ValueError as error:
        choices = [str(c) for o in options if get_origin(o) is Literal for c in get_args(o)]
        problem = str(error)
        if problem.startswith("expected array"):
            problem = "write a list in brackets, such as [0, 0, 1]"
        if choices:
            problem = f"did you mean '{nearest(str(value), choices)}'? It is one of "
            problem += ", ".join(choices)
        raise NextwordError(f"'{key}' cannot be {value!r}: {problem}.") from None
    if isinstance(parsed, float) and not math.isfinite(parsed):
        raise NextwordError(f"'{key}' cannot be {value!r}: expected a finite number.")
    return parsed
