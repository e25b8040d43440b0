"""A neural language model: an encoder predicts a vector; an output layer turns it into words."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nextword.base.models import LanguageModel, State, Top, Totals, likeliest
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.neural.layers.embedding import Embedding
from nextword.neural.repeats import first_alike
from nextword.neural.spans import Spans, spans_in_order
from nextword.store import gpu

# Text is scored in runs of this many words, this many runs at a time.
RUN, RUNS = 32, 64


class Encoder(nn.Module):
    """`forward(spans)` gives a vector of `width` for each target, from `history` earlier words."""

    words: Embedding
    history: int
    width: int

    def read(self, context: Ids) -> State:
        """A state holds each text's latest words, their `Spans.reach`, and the vector predicted."""
        ids = np.append(np.full(self.history, END), context[-self.history :])
        return self._predict(ids[None, -self.history :], np.array([len(context) + 1]))

    def advance(self, state: State, tokens: Ids, afresh: NDArray[np.bool_] | bool = False) -> State:
        """A text that starts `afresh` forgets all that came before its token."""
        ids, reach, _ = state.columns
        return self._predict(np.column_stack([ids[:, 1:], tokens]), np.where(afresh, 1, reach + 1))

    def _predict(self, ids: NDArray[np.int64], reach: NDArray[np.int64]) -> State:
        # A run ends with its target, which no encoder reads.
        arrays = np.column_stack([ids, ids[:, -1]]), reach[:, None]
        spans = Spans(*(torch.from_numpy(array).to(self.words.weight.device) for array in arrays))
        return State(ids, reach, self(spans))


class OutputLayer(nn.Module, ABC):
    """A distribution over the vocabulary for each row of `predicted`, (examples, width)."""

    @abstractmethod
    def distribution(self, predicted: Tensor) -> NDArray[np.float64]:
        """(examples, vocabulary), for a few examples."""

    @abstractmethod
    def log_probabilities(self, predicted: Tensor, targets: Tensor) -> Tensor:
        """(examples,), exact, in memory that does not grow with the vocabulary."""

    @abstractmethod
    def loss(self, predicted: Tensor, targets: Tensor, *room: int) -> Tensor:
        """The mean training loss."""

    def room(self, spans: Spans) -> tuple[int, ...]:
        """The sizes within `loss` that depend on the targets, worked out on the host."""
        return ()

    def probabilities(self, predicted: Tensor) -> Tensor:
        """The distributions in any precision, for many examples."""
        return torch.from_numpy(self.distribution(predicted))

    def top(self, predicted: Tensor, k: int) -> Top:
        return likeliest(self.distribution(predicted), k)


class Network(nn.Module):
    def __init__(self, encoder: Encoder, output: OutputLayer) -> None:
        super().__init__()
        self.encoder, self.output = encoder, output

    def loss(self, spans: Spans, *room: int) -> Tensor:
        return self.output.loss(self.encoder(spans), spans.targets, *room)

    def log_probabilities(self, spans: Spans) -> Tensor:
        return self.output.log_probabilities(self.encoder(spans), spans.targets)


class NeuralModel(LanguageModel):
    """A trained network, ready to score."""

    def __init__(self, network: Network, vocabulary: Vocabulary, device: torch.device) -> None:
        self.network, self.vocabulary, self.device = gpu.placed(network, device), vocabulary, device

    @gpu.scoring
    @torch.inference_mode()
    def log_probabilities(self, text: Tokens) -> NDArray[np.float32]:
        encoder, output = self.network.encoder, self.network.output
        scores = np.empty(len(text), np.float32)
        first = first_alike(text) if len(text.documents) > 2 else None
        batches = spans_in_order(text, encoder.history, RUN, RUNS)
        for start, spans in zip(range(0, len(text), RUN * RUNS), batches, strict=True):
            places = np.arange(start, min(start + RUN * RUNS, len(text)))
            places = places if first is None else places[first[places] == places]
            if len(places):
                rows, spans = (
                    torch.from_numpy(places - start).to(self.device),
                    spans.to(self.device),
                )
                own = output.log_probabilities(encoder(spans)[rows], spans.targets[rows])
                scores[places] = own.cpu().numpy()
        return scores if first is None else scores[first]

    @torch.inference_mode()
    def read(self, context: Ids) -> State:
        return self.network.encoder.read(context)

    @torch.inference_mode()
    def advance(self, state: State, tokens: Ids) -> tuple[NDArray[np.float32], State]:
        targets = torch.tensor(tokens, dtype=torch.int64, device=self.device)
        scores = self.network.output.log_probabilities(state.columns[-1], targets)
        return scores.cpu().numpy(), self.network.encoder.advance(state, tokens)

    @torch.inference_mode()
    def after(self, state: State, tokens: Ids) -> State:
        return self.network.encoder.advance(state, tokens)

    @torch.inference_mode()
    def distribution(self, state: State) -> NDArray[np.float64]:
        return self.network.output.distribution(state.columns[-1])

    @torch.inference_mode()
    def add_distribution(self, state: State, weights: NDArray[np.float64], total: Totals) -> None:
        add_weighted(self.network.output.probabilities(state.columns[-1]), weights, total)

    @torch.inference_mode()
    def top(self, state: State, k: int) -> Top:
        return self.network.output.top(state.columns[-1], k)

    def word_vectors(self) -> NDArray[np.float32]:
        return self.network.encoder.words.weight.detach().cpu().numpy()


def add_weighted(distributions: Tensor, weights: NDArray[np.float64], total: Totals) -> None:
    column = torch.from_numpy(weights.astype(total.dtype))[:, None]
    torch.from_numpy(total).addcmul_(distributions.cpu(), column)
