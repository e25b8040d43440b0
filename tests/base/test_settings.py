from typing import Literal

import pytest

from nextword.base.errors import NextwordError
from nextword.base.settings import BaseSettings, Count, Positive, parse_settings
from nextword.store.runtime import parse_memory


class Example(BaseSettings):
    order: Count = 3
    learning_rate: Positive | None = None
    scorer: Literal["mlp", "bilinear"] = "mlp"
    tied: bool = True


def test_text_takes_the_type_of_its_field():
    values = {"order": "5", "learning_rate": "1e-3", "tied": "false"}
    assert parse_settings(Example, values) == Example(5, 0.001, "mlp", False)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"ordr": 5}, "'models.a.ordr': did you mean 'order'"),
        ({"order": 0}, "'models.a.order' cannot be 0: expected int >= 1"),
        ({"order": 2.5}, "'models.a.order' cannot be 2.5"),
        ({"learning_rate": "inf"}, "finite"),
        ({"scorer": "bilinar"}, "did you mean 'bilinear'"),
    ],
)
def test_a_mistake_is_named(values, message):
    with pytest.raises(NextwordError, match=message):
        parse_settings(Example, values, "models.a")


def test_memory_sizes():
    assert [parse_memory(size) for size in ("500M", "1.5gb", "2 GiB")] == [
        500 << 20,
        3 << 29,
        2 << 30,
    ]
    with pytest.raises(NextwordError, match="500M"):
        parse_memory("500")
