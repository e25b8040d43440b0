"""A transformer's decoder (Vaswani et al. 2017), with rotary positions (Su et al. 2021).

    x = x + attention(norm(x))
    x = x + feed_forward(norm(x))

Each layer attends to the last `context` tokens. Their keys and values are kept, from one step to
the next and from one batch of training to the next (Dai et al. 2019).
"""

from typing import Annotated

import torch
from torch import Tensor, nn
from torch.nn import functional

from nextword.base.conversion import Limits
from nextword.base.matrices import Linear
from nextword.base.settings import parse_settings
from nextword.data.corpus.stored import Corpus
from nextword.neural.layers.dropout import Dropout
from nextword.neural.streams.kind import StreamSettings, load_reader, scaled, train_reader
from nextword.neural.streams.model import StreamModel
from nextword.neural.streams.network import Memory, Reader
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime

_HEAD_WIDTH = 32
_ROTARY_BASE = 1000.0


class Settings(StreamSettings):
    # Tokens that each layer attends to.
    context: Annotated[int, Limits(ge=1, le=4096)] = 64


def rotate(x: Tensor, turns: Tensor) -> Tensor:
    """Turn each pair of features of (texts, length, heads, width) by its place's angle."""
    pairs = torch.view_as_complex(x.float().unflatten(3, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(3).to(x.dtype)


class Block(nn.Module):
    def __init__(self, dim: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.heads = max(1, dim // _HEAD_WIDTH)
        width = self.heads * _HEAD_WIDTH
        self.norm = nn.LayerNorm(dim)
        self.query, self.key, self.value = (Linear(dim, width, bias=False) for _ in range(3))
        self.join = Linear(width, dim, bias=False)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(dim), Linear(dim, hidden), nn.GELU(), Linear(hidden, dim, bias=False)
        )
        self.dropout = Dropout(dropout)

    def forward(
        self, x: Tensor, turns: Tensor, mask: Tensor, keys: Tensor, values: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`keys` and `values` are of earlier tokens: (texts, heads, tokens, width)."""
        normal, shape = self.norm(x), (*x.shape[:2], self.heads, _HEAD_WIDTH)
        q = rotate(self.query(normal).view(shape), turns).transpose(1, 2)
        k = rotate(self.key(normal).view(shape), turns).transpose(1, 2)
        v = self.value(normal).view(shape).transpose(1, 2)
        keys, values = torch.cat([keys.to(k.dtype), k], 2), torch.cat([values.to(v.dtype), v], 2)
        attended = functional.scaled_dot_product_attention(q, keys, values, mask)
        x = x + self.dropout(self.join(attended.transpose(1, 2).flatten(2)))
        return x + self.dropout(self.feed_forward(x)), keys, values


class Transformer(Reader):
    """Its memory is each text's last position, and then each layer's keys and values."""

    speeds: Tensor

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        dim, hidden, dropout = settings.dim, settings.hidden, settings.dropout
        assert dim and hidden and settings.layers and dropout is not None
        self.context, self.heads = settings.context, max(1, dim // _HEAD_WIDTH)
        self.dropout = Dropout(dropout)
        self.blocks = nn.ModuleList(Block(dim, hidden, dropout) for _ in range(settings.layers))
        self.project = nn.Sequential(nn.LayerNorm(dim), Linear(dim, dim))
        speeds = _ROTARY_BASE ** -(torch.arange(0, _HEAD_WIDTH, 2).double() / _HEAD_WIDTH)
        self.register_buffer("speeds", speeds, persistent=False)

    def blank(self, texts: int, tokens: int) -> Memory:
        shape = texts, self.heads, min(tokens, self.context), _HEAD_WIDTH
        kept = (self.speeds.new_zeros(shape).float() for _ in range(2 * len(self.blocks)))
        return self.speeds.new_zeros(texts, 1), *kept

    def forward(self, x: Tensor, reach: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        (position, *kept), length = memory, x.shape[1]
        order = torch.arange(kept[0].shape[2] + length, device=x.device)
        distance = order[-length:, None] - order
        mask = (distance >= 0) & (distance < reach.clamp(max=self.context)[:, None, :, None])
        # Angles are in double precision, since a text may be millions of tokens long.
        angles = (position + order[:length])[..., None, None] * self.speeds
        turns = torch.complex(angles.cos().float(), angles.sin().float())
        x, after = self.dropout(x), []
        for block, keys, values in zip(self.blocks, kept[::2], kept[1::2], strict=True):
            x, *cached = block(x, turns, mask, keys, values)
            after += [own[:, :, -self.context :] for own in cached]
        return self.project(x), (position + length, *after)


def train(data: Corpus, settings: Settings, job: Job) -> None:
    dim = settings.dim or scaled(160, data, 0.2)
    shape = {"dim": dim, "hidden": 3 * dim, "layers": max(2, dim // 64)}
    train_reader("transformer", Transformer, data, settings, job, epochs=3, **shape)


def load(result: Result, runtime: Runtime) -> StreamModel:
    return load_reader(Transformer, parse_settings(Settings, result.settings), result, runtime)
