"""A trained `lstm` or `transformer`, ready to score."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.base.models import LanguageModel, State, Totals
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.neural.layers.pointer import MATCHED
from nextword.neural.network import add_weighted
from nextword.neural.repeats import first_alike
from nextword.neural.spans import cut_spans
from nextword.neural.streams.network import Reading, StreamNetwork, with_copies
from nextword.store import gpu

# Text is read about this many tokens at a time, from at most this many streams.
_TOKENS, _STREAMS = 2048, 32
_LONGEST_RUN = 256


class Run(NamedTuple):
    """The next tokens of some streams: (streams, length)."""

    # Which streams of the run before these are.
    rows: NDArray[np.int64]
    # Where the targets are in the text, or -1 past the end of a stream.
    places: NDArray[np.int64]
    targets: torch.Tensor
    reach: torch.Tensor
    reading: Reading


class StreamModel(LanguageModel):
    """A state holds each text's latest tokens, their reach, the network's memory, the vector that
    it has predicted, and the distribution of the next token."""

    def __init__(
        self, network: StreamNetwork, vocabulary: Vocabulary, device: torch.device
    ) -> None:
        self.network, self.vocabulary, self.device = gpu.placed(network, device), vocabulary, device

    @gpu.scoring
    @torch.inference_mode()
    def log_probabilities(self, text: Tokens) -> NDArray[np.float32]:
        scores = np.empty(len(text), np.float32)
        first = first_alike(text) if len(text.documents) > 2 else None
        for run in self.runs(text):
            places, targets = run.places.ravel(), run.targets.flatten()
            rows = np.flatnonzero((places >= 0) & (first is None or first[places] == places))
            if len(rows):
                chosen = torch.from_numpy(rows).to(self.device)
                predicted = run.reading.predicted.flatten(0, 1)[chosen]
                own = predicted.new_zeros(len(places))
                own[chosen] = self.network.output.log_probabilities(predicted, targets[chosen])
                own = with_copies(run.reading, run.targets, own.view(run.targets.shape))
                scores[places[rows]] = own.flatten()[chosen].cpu().numpy()
        return scores if first is None else scores[first]

    def runs(self, text: Tokens) -> Iterator[Run]:
        """Read `text` as several streams of whole documents, side by side."""
        even = np.linspace(0, len(text), min(_STREAMS, len(text) // _LONGEST_RUN + 1) + 1)
        edges = np.unique(text.documents[text.documents.searchsorted(even)])
        starts, stops = edges[:-1], edges[1:]
        memory, rows = self.network.blank(len(starts)), np.arange(len(starts))
        while len(starts):
            length = min(_TOKENS // len(starts), _LONGEST_RUN, int((stops - starts).max()))
            spans = cut_spans(text, starts, self.network.history + 1, length)
            (ids, reach), longest = spans.to(self.device), int(spans.reach.max())
            reading = self.network(ids[:, :-1], reach, memory[rows], longest)
            places = starts[:, None] + np.arange(length)
            places[places >= stops[:, None]] = -1
            yield Run(rows, places, ids[:, -length:], reach, reading)
            rows = np.flatnonzero(starts + length < stops)
            starts, stops, memory = starts[rows] + length, stops[rows], reading.memory

    @torch.inference_mode()
    def read(self, context: Ids) -> State:
        history, memory = self.network.history, self.network.blank(1)
        ids = np.append(np.full(history + 1, END), context)[None]
        for start in range(0, len(context) + 1, _LONGEST_RUN):
            run = ids[:, start : start + history + _LONGEST_RUN]
            reach = start + np.arange(1, run.shape[1] - history + 1)[None]
            reading = self._forward(run, reach, memory)
            memory = reading.memory
        memory = self.network.remembering(*self.network.tensors(memory))  # for a beam to share
        ids = ids[:, -len(context) - 1 - MATCHED :]
        return self._state(ids, reach, reading._replace(memory=memory))

    @torch.inference_mode()
    def advance(self, state: State, tokens: Ids) -> tuple[NDArray[np.float32], State]:
        ids, reach, memory, _, probabilities = state.columns
        ids = np.column_stack([ids, tokens])
        after = self._state(ids, reach + 1, self._forward(ids, reach + 1, memory))
        return np.log(probabilities[np.arange(len(ids)), tokens]), after

    def distribution(self, state: State) -> NDArray[np.float64]:
        return np.asarray(state.columns[-1], np.float64)

    def add_distribution(self, state: State, weights: NDArray[np.float64], total: Totals) -> None:
        add_weighted(torch.from_numpy(state.columns[-1]), weights, total)

    def hidden(self, state: State) -> torch.Tensor:
        """The vector that each text has predicted."""
        predicted: torch.Tensor = state.columns[-2]
        return predicted

    def word_vectors(self) -> NDArray[np.float32]:
        return self.network.words.weight.detach().cpu().numpy()

    def _forward(self, ids: NDArray[np.int64], reach: NDArray[np.int64], memory: State) -> Reading:
        tokens, reaches = (torch.from_numpy(array).to(self.device) for array in (ids, reach))
        return self.network.forward(tokens, reaches, memory=memory)

    def _state(self, ids: NDArray[np.int64], reach: NDArray[np.int64], reading: Reading) -> State:
        predicted = reading.predicted[:, -1]
        probabilities = self.network.output.logits(predicted).softmax(1)
        if reading.pointed:
            attention, tokens = reading.pointed
            probabilities.mul_(attention[:, -1, -1:])
            probabilities.scatter_add_(1, tokens.long(), attention[:, -1, :-1])
        probabilities.clamp_(min=torch.finfo(torch.float32).tiny)
        ids = ids[:, -self.network.history :]
        return State(ids, reach[:, -1:], reading.memory, predicted, probabilities.cpu().numpy())
