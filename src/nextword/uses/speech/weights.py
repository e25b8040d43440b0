"""What the language model, each word and each unknown word count for in `decode`."""

from collections.abc import Sequence
from typing import NamedTuple

from nextword.base.errors import NextwordError

_LARGEST = 100


class Weights(NamedTuple):
    lm_weight: float = 0.45
    word_bonus: float = 0.5
    unknown_penalty: float = 0.0

    @classmethod
    def of(cls, numbers: Sequence[float] | None) -> "Weights":
        """A user's numbers, or the defaults."""
        if numbers is None:
            return cls()
        if len(numbers) != len(cls._fields):
            names = ", ".join(cls._fields)
            raise NextwordError(f"The weights are {names}: give all {len(cls._fields)}.")
        if not (all(abs(number) <= _LARGEST for number in numbers) and numbers[0] >= 0):
            raise NextwordError(
                f"Weights lie between -{_LARGEST} and {_LARGEST}, and the first is not negative."
            )
        return cls(*map(float, numbers))
