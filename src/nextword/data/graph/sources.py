"""Where each fact stands in the user's own material."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.names import Indices


@dataclass(frozen=True)
class Sources:
    """For each fact one of `places`, and then the number of a line, unless that is 0."""

    places: list[str]
    # (facts, 2): place, line
    rows: Indices

    @classmethod
    def unknown(cls, facts: int) -> "Sources":
        return cls([""], np.zeros((facts, 2), np.int64))

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Sources":
        places: dict[str, int] = {}
        rows = np.zeros((len(texts), 2), np.int64)
        rows[:, 0] = [places.setdefault(text, len(places)) for text in texts]
        return cls([*places], rows)

    @classmethod
    def lines(cls, place: str, numbers: Sequence[int]) -> "Sources":
        return cls(
            [place],
            np.column_stack([np.zeros(len(numbers), np.int64), np.array(numbers, np.int64)]),
        )

    @classmethod
    def joined(cls, parts: Sequence["Sources"]) -> "Sources":
        firsts = np.cumsum([0, *(len(part.places) for part in parts)])
        rows = [
            part.rows + np.array([first, 0]) for part, first in zip(parts, firsts, strict=False)
        ]
        return cls([place for part in parts for place in part.places], np.concatenate(rows))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, fact: int) -> str:
        place, line = self.rows[fact]
        return f"{self.places[place]} {line}" if line else self.places[place]

    def take(self, facts: NDArray[Any]) -> "Sources":
        return Sources(self.places, self.rows[facts])

    def lasting(self) -> list[str]:
        """Pages and records, to store. A line's number would change with the order of its file."""
        return ["" if line else self.places[place] for place, line in self.rows.tolist()]
