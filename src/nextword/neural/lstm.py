"""A long short-term memory (Hochreiter and Schmidhuber 1997), as a language model.

    i, f, g, o = W x + U h + b
    c = sigmoid(f) c + sigmoid(i) tanh(g)
    h = sigmoid(o) tanh(c)

It is regularised as in Merity, Keskar and Socher (2018): input and output vectors are tied, and
dropout falls on the inputs, the outputs and the recurrent weights U.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nextword.base.matrices import Linear, linear
from nextword.base.settings import parse_settings
from nextword.data.corpus.stored import Corpus
from nextword.neural.layers.dropout import Dropout
from nextword.neural.streams.kind import StreamSettings, load_reader, scaled, train_reader
from nextword.neural.streams.model import StreamModel
from nextword.neural.streams.network import Memory, Reader
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime

_SHUT = -1e4
# Fewer tokens than this would not repay the fused kernel for rearranging the weights.
_FEWEST_FUSED = 32


class Settings(StreamSettings):
    pass


class Layer(nn.Module):
    """The LSTM, and a projection back to the width of a word's vector."""

    def __init__(self, dim: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.W = nn.Parameter(torch.empty(4 * hidden, dim).normal_(std=0.5 * dim**-0.5))
        self.U = nn.Parameter(torch.empty(4 * hidden, hidden).normal_(std=0.5 * hidden**-0.5))
        self.b = nn.Parameter(torch.zeros(4 * hidden))
        self.project = Linear(hidden, dim)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, opens: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, ...]:
        """Where a document `opens`, every gate is shut, which leaves `h` and `c` at zero."""
        short = not self.training and x.shape[1] < _FEWEST_FUSED
        h, c, outputs = (self._steps if short else self._fused)(x, opens, h, c)
        return self.project(self.dropout(outputs)), h, c

    def _steps(self, x: Tensor, opens: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, ...]:
        outputs = []
        for inputs in linear(x, self.W, self.b).add_(opens, alpha=_SHUT).unbind(1):
            i, f, g, o = linear(h, self.U).add_(inputs).chunk(4, 1)
            c = f.sigmoid() * c + i.sigmoid() * g.tanh()
            h = o.sigmoid() * c.tanh()
            outputs.append(h)
        return h, c, torch.stack(outputs, 1)

    def _fused(self, x: Tensor, opens: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, ...]:
        """The same steps, by PyTorch's fused kernel. cuDNN wants the weights in one block."""
        W = functional.pad(self.W, (0, 1), value=_SHUT)
        weights = [W, self.dropout(self.U), self.b, torch.zeros_like(self.b)]
        block = torch.cat([own.flatten() for own in weights]).split([w.numel() for w in weights])
        weights = [part.view_as(own) for part, own in zip(block, weights, strict=True)]
        x, state = torch.cat([x.float(), opens], 2), (h[None], c[None])
        # The cell sums many small changes, which bfloat16 would round away.
        with torch.autocast("cuda" if x.is_cuda else "cpu", enabled=False):
            outputs, h, c = torch.lstm(x, state, weights, True, 1, 0.0, self.training, False, True)
        return h[0], c[0], outputs


class Lstm(Reader):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        dim, hidden, dropout = settings.dim, settings.hidden, settings.dropout
        assert dim and hidden and settings.layers and dropout is not None
        self.layers = nn.ModuleList(Layer(dim, hidden, dropout) for _ in range(settings.layers))
        self.dropout, self.hidden = Dropout(dropout), hidden
        self.skip = Linear(dim, dim, bias=False)
        self.norm = nn.LayerNorm(dim)
        nn.init.normal_(self.skip.weight, std=0.1 * dim**-0.5)

    def blank(self, texts: int, tokens: int) -> Memory:
        zeros = self.norm.weight.new_zeros
        return tuple(zeros(texts, self.hidden) for _ in range(2 * len(self.layers)))

    def forward(self, x: Tensor, reach: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        x, opens = self.dropout(x), (reach == 1).float()[..., None]
        after: list[Tensor] = []
        total = self.skip(x)
        for layer, h, c in zip(self.layers, memory[::2], memory[1::2], strict=True):
            output, *state = layer(x, opens, h, c)
            x, total, after = x + output, total + output, after + state
        return self.norm(total), tuple(after)


def train(data: Corpus, settings: Settings, job: Job) -> None:
    dim, hidden = scaled(160, data, 0.2), scaled(320, data, 0.2)
    train_reader("lstm", Lstm, data, settings, job, epochs=5, dim=dim, hidden=hidden, layers=1)


def load(result: Result, runtime: Runtime) -> StreamModel:
    return load_reader(Lstm, parse_settings(Settings, result.settings), result, runtime)
