"""The kinds of tree, and their settings."""

from typing import Annotated, Literal

from nextword.base.conversion import Limits
from nextword.base.settings import BaseSettings, Seed

KINDS = ("random", "huffman", "learned")


class Settings(BaseSettings):
    # Orders the words of a random tree, and starts each split of a learned one.
    seed: Seed = 0
    # How many trees are joined under one root (random and learned).
    copies: Annotated[int, Limits(ge=1, le=32)] = 1
    # A learned split sends each word to its likelier side, or half of the words to each.
    rule: Literal["adaptive", "balanced"] = "adaptive"
    # Under the adaptive rule, words within this distance of even odds go to both sides.
    epsilon: Annotated[float, Limits(ge=0, lt=0.5)] = 0.0

    def __post_init__(self) -> None:
        if self.epsilon and self.rule != "adaptive":
            raise ValueError("'epsilon' belongs to the adaptive rule: remove it, or change 'rule'.")
