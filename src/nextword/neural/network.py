"""A neural language model: an encoder predicts a vector; an output layer turns it into words."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nextword.base.models import LanguageModel, largest
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.neural.layers.embedding import Embedding
from nextword.neural.repeats import first_alike
from nextword.neural.spans import DeviceText, Spans

# Text is scored in runs of this many words, this many runs at a time.
RUN, RUNS = 32, 64


class Encoder(nn.Module):
    """`forward(spans)` gives a vector of `width` for each target, from `history` earlier words."""

    words: Embedding
    history: int
    width: int


class OutputLayer(nn.Module, ABC):
    """A distribution over the vocabulary for each row of `predicted`, (examples, width)."""

    # Whether the shapes inside `loss` are the same for every batch.
    static = False

    @abstractmethod
    def log_distribution(self, predicted: Tensor) -> Tensor:
        """(examples, vocabulary), for a few examples."""

    @abstractmethod
    def log_probabilities(self, predicted: Tensor, targets: Tensor) -> Tensor:
        """(examples,), exact, in memory that does not grow with the vocabulary."""

    def loss(self, predicted: Tensor, targets: Tensor) -> Tensor:
        """The mean training loss."""
        return -self.log_probabilities(predicted, targets).mean()

    def distribution(self, predicted: Tensor) -> NDArray[np.float64]:
        """Every word's probability after one vector, of shape (width,)."""
        return self.log_distribution(predicted[None])[0].double().softmax(0).cpu().numpy()

    def top(self, predicted: Tensor, k: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The `k` likeliest words after a (1, width) vector, and their probabilities."""
        distribution = self.distribution(predicted[0])
        words = largest(distribution, k)
        return words, distribution[words]


class Network(nn.Module):
    def __init__(self, encoder: Encoder, output: OutputLayer) -> None:
        super().__init__()
        self.encoder, self.output = encoder, output

    def loss(self, spans: Spans) -> Tensor:
        return self.output.loss(self.encoder(spans), spans.targets)

    def log_probabilities(self, spans: Spans) -> Tensor:
        return self.output.log_probabilities(self.encoder(spans), spans.targets)


def predict_after(encoder: Encoder, context: Ids) -> Tensor:
    """The (1, width) vector that `encoder` predicts after a document's opening words."""
    device = encoder.words.weight.device
    ids = np.full(encoder.history + 1, END, np.int64)
    recent = context[-encoder.history :]
    ids[encoder.history - len(recent) : -1] = recent
    reach = torch.tensor([[len(context) + 1]], device=device)
    predicted: Tensor = encoder(Spans(torch.from_numpy(ids)[None].to(device), reach))
    return predicted


class NeuralModel(LanguageModel):
    """A trained network, ready to score."""

    def __init__(self, network: Network, vocabulary: Vocabulary, device: torch.device) -> None:
        self.network, self.vocabulary, self.device = network.to(device), vocabulary, device

    @torch.inference_mode()
    def log_probabilities(self, text: Tokens) -> NDArray[np.float32]:
        encoder, output = self.network.encoder, self.network.output
        scores = np.empty(len(text), np.float32)
        first = first_alike(text) if len(text.documents) > 2 else None
        batches = DeviceText(text, self.device).in_order(encoder.history, RUN, RUNS)
        for start, spans in zip(range(0, len(text), RUN * RUNS), batches, strict=True):
            places = np.arange(start, min(start + RUN * RUNS, len(text)))
            places = places if first is None else places[first[places] == places]
            if len(places):
                rows = torch.from_numpy(places - start).to(self.device)
                own = output.log_probabilities(encoder(spans)[rows], spans.targets[rows])
                scores[places] = own.cpu().numpy()
        return scores if first is None else scores[first]

    @torch.inference_mode()
    def next_distribution(self, context: Ids) -> NDArray[np.float64]:
        return self.network.output.distribution(predict_after(self.network.encoder, context)[0])

    @torch.inference_mode()
    def top(self, context: Ids, k: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        return self.network.output.top(predict_after(self.network.encoder, context), k)

    def word_vectors(self) -> NDArray[np.float32]:
        return self.network.encoder.words.weight.detach().cpu().numpy()
