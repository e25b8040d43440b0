import datetime
from typing import Annotated, Any

import msgspec
import pytest

from nextword.base.conversion import Limits, convert

VALUES = [
    *("0", "1", "-3", "2.0", "2.5", "1e3", "1E-3", ".5", "+1", "01", "1_0", "nan", "-inf"),
    *("TRUE", "false", "null", "None", "en", "e"),
    *(None, True, 0, 1, 7, -1, 10**30, 0.5, 2.0, float("inf"), "", datetime.date(2026, 1, 1)),
    *([], [1, "2"], ("0", -1), {3}, [[1]], [None], {}, {"a": "b"}, {"a": 1}, {1: "a"}),
]


def annotations(limits):
    return [
        *(int, float, bool, str, Any, bool | None, str | None),
        Annotated[int, limits(ge=1, le=5)] | None,
        Annotated[float, limits(ge=0, lt=1)],
        Annotated[float, limits(gt=0)] | None,
        Annotated[str, limits(pattern="^[a-z]{2}$")] | None,
        Annotated[tuple[int | str, ...], limits(min_length=1)],
        tuple[Annotated[int, limits(ge=0)], ...] | None,
        str | list[str | int] | None,
        dict[str, str | None],
    ]


def outcome(function, *arguments, **options):
    try:
        return repr(function(*arguments, **options))
    except (ValueError, msgspec.ValidationError) as error:
        return str(error).replace("`", "").lower()


@pytest.mark.parametrize(
    ("ours", "theirs"), list(zip(annotations(Limits), annotations(msgspec.Meta), strict=True))
)
def test_it_gives_the_values_and_the_messages_of_msgspec(ours, theirs):
    expected = [outcome(msgspec.convert, value, theirs, strict=False) for value in VALUES]
    assert [outcome(convert, value, ours) for value in VALUES] == expected
