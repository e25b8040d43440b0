"""A trained `hlbl` on a CPU. Its arithmetic is so small that PyTorch's calls would outweigh it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.neural.layers.logbilinear import LogBilinear
from nextword.neural.layers.tree_softmax import TreeOutput
from nextword.neural.network import Network, NeuralModel

Floats = NDArray[np.float32]
_BLOCK = 4096


class CompiledHlbl(NeuralModel):
    """Gives what `NeuralModel` gives for the same network."""

    def __init__(self, network: Network, vocabulary: Vocabulary, threads: int) -> None:
        super().__init__(network, vocabulary, torch.device("cpu"))
        assert isinstance(network.encoder, LogBilinear) and isinstance(network.output, TreeOutput)
        self.output, self.threads = network.output, threads
        self.words, self.weights = self.word_vectors(), network.encoder.weights.detach().numpy()

    def log_probabilities(self, text: Tokens) -> Floats:
        scores = np.empty(len(text), np.float32)

        @torch.inference_mode()
        def score(start: int) -> None:
            places = np.arange(start, min(start + _BLOCK, len(text)))
            opening = text.documents[np.searchsorted(text.documents, places, "right") - 1]
            predicted = self._predicted(text.ids, start, places - opening + 1)
            targets = torch.from_numpy(text.ids[places].astype(np.int64))
            scores[places] = self.output.log_probabilities(predicted, targets).numpy()

        starts = range(0, len(text), _BLOCK)
        if starts:
            score(0)  # alone, since the first call lays out the tree's paths
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(score, starts[1:]))
        return scores

    def next_distribution(self, context: Ids) -> NDArray[np.float64]:
        return self.output.distribution(self._after(context)[0])

    def top(self, context: Ids, k: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        return self.output.top(self._after(context), k)

    def _after(self, context: Ids) -> torch.Tensor:
        return self._predicted(context, len(context), np.array([len(context) + 1]))

    def _predicted(self, ids: Ids, start: int, reach: NDArray[np.int64]) -> torch.Tensor:
        """The vectors for the places from `start` on, each looking back as far as its `reach`."""
        history = len(self.weights)
        window = np.full(history + len(reach) - 1, END, np.int32)
        known = ids[max(start - history, 0) : start + len(reach) - 1]
        window[len(window) - len(known) :] = known
        return torch.from_numpy(_weighted_sums(self.words, self.weights, window, reach))


@kernel
def _weighted_sums(words: Floats, weights: Floats, window: Ids, reach: NDArray[np.int64]) -> Floats:
    history, dim = weights.shape
    predicted = np.zeros((len(reach), dim), np.float32)
    for example in range(len(reach)):
        for back in range(min(history, reach[example])):
            word = window[example + history - 1 - back]
            for feature in range(dim):
                predicted[example, feature] += words[word, feature] * weights[back, feature]
    return predicted
