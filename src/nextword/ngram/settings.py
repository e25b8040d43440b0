"""What shapes an n-gram model."""

from typing import Annotated, Literal

from nextword.base.conversion import Limits
from nextword.base.settings import BaseSettings, Natural

MAX_ORDER = 16


class Settings(BaseSettings):
    # Words in the longest n-gram.
    order: Annotated[int, Limits(ge=1, le=MAX_ORDER)] = 5
    # Interpolated modified Kneser-Ney, or Katz's back-off with Good-Turing discounts.
    smoothing: Literal["kneser-ney", "katz"] = "kneser-ney"
    # For each order, drop n-grams seen this often or less. The last number holds for the rest.
    prune: tuple[Natural, ...] = ()

    def __post_init__(self) -> None:
        if len(self.prune) > self.order:
            raise ValueError(f"prune has {len(self.prune)} numbers, but order is {self.order}.")
        if self.prune and self.prune[0]:
            raise ValueError(
                "prune must begin with 0, as in [0, 0, 1]. To drop rare words, use "
                "`nextword corpus --min-count`."
            )
        if list(self.prune) != sorted(self.prune):
            raise ValueError("prune must not fall from one order to the next: try [0, 0, 1].")

    @property
    def kneser_ney(self) -> bool:
        return self.smoothing == "kneser-ney"

    def threshold(self, n: int) -> int:
        """An n-gram is kept if it was seen more often than this."""
        return self.prune[min(n, len(self.prune)) - 1] if self.prune else 0
