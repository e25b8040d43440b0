"""A reader predicts a vector after each token. A softmax and a pointer turn it into words."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from nextword.base.models import State
from nextword.neural.layers.dropout import Dropout
from nextword.neural.layers.embedding import Embedding
from nextword.neural.layers.history import History
from nextword.neural.layers.pointer import MATCHED, Pointer, shares
from nextword.neural.layers.softmax import Softmax

# Tensors with a row for each text.
Memory = tuple[Tensor, ...]


class Reader(nn.Module, ABC):
    @abstractmethod
    def blank(self, texts: int, tokens: int) -> Memory:
        """A memory that holds nothing yet, in the shape that it has after `tokens` tokens."""

    @abstractmethod
    def forward(self, x: Tensor, reach: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """From tokens' vectors, (texts, length, dim), to those predicted, and the memory after.

        `reach` is as in `Spans`: 1 at the end mark that opens a document, which sees only itself.
        """


class Reading(NamedTuple):
    predicted: Tensor  # (texts, length, dim)
    # The pointer's attention, and the token in each of its places.
    pointed: tuple[Tensor, Tensor] | None
    memory: State


class StreamNetwork(nn.Module):
    """Its memory is a state of two parts: the reader's, and the pointer's if it has one."""

    def __init__(self, reader: Reader, output: Softmax, window: int, dropout: float) -> None:
        super().__init__()
        dim = output.words.weight.shape[1]
        self.reader, self.output = reader, output
        self.pointer = Pointer(dim) if window else None
        self.window = window
        self.dropout = Dropout(dropout / 2)

    @property
    def history(self) -> int:
        """The most tokens that `forward` needs before those that it reads."""
        return self.window + History.SLACK + MATCHED

    @property
    def words(self) -> Embedding:
        return self.output.words

    def blank(self, texts: int, tokens: int = 0) -> State:
        pointer = self.pointer.blank(texts, min(tokens, self.window)) if self.pointer else ()
        return self.remembering(*self.reader.blank(texts, tokens), *pointer)

    def remembering(self, *tensors: Tensor) -> State:
        """The memory of which these are the `tensors`."""
        if not self.pointer:
            return State(State(*tensors), State())
        return State(State(*tensors[:-2]), State(History(tensors[-2]), tensors[-1]))

    def tensors(self, memory: State) -> Memory:
        reader, pointer = (part.columns for part in memory.columns)
        if not self.pointer:
            return tuple(reader)
        return *reader, pointer[0].latest(self.window), pointer[1]

    def forward(self, ids: Tensor, reach: Tensor, memory: State, longest: int = 2**31) -> Reading:
        """Read the last tokens of each row of `ids`, as many as `reach` has columns.

        Knowing the `longest` reach saves looking further back.
        """
        remembered, keys = memory.columns
        x = self.words(ids[:, -reach.shape[1] :])
        x = nn.functional.layer_norm(x, x.shape[2:])
        predicted, remembered = self.reader(x, reach, remembered.columns)
        pointed = None
        if self.pointer:
            window = min(self.window, longest)
            attention, tokens, keys = self.pointer(predicted, x, ids, reach, keys, window)
            pointed = attention, tokens
        return Reading(self.dropout(predicted), pointed, State(State(*remembered), keys))


def with_copies(reading: Reading, targets: Tensor, softmax_scores: Tensor) -> Tensor:
    """The targets' log-probabilities, from those that the softmax gives: all (texts, length)."""
    if reading.pointed is None:
        return softmax_scores
    sentinel, copied = shares(*reading.pointed, targets)
    tiny = torch.finfo(torch.float32).tiny ** 0.5  # so that no gradient overflows
    return torch.logaddexp(softmax_scores + (sentinel + tiny).log(), (copied + tiny).log())
