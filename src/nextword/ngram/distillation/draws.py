"""What the teacher expects at many places, in real text and in text of its own.

A whole distribution is too large to keep for each place. Instead it is cut into equal shares, and
one word is drawn from each (systematic sampling). A likely word then gets its probability to within
one share, and a rare one gets it on average.
"""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import float_kernel
from nextword.base.models import LanguageModel
from nextword.base.progress import progress
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END
from nextword.ngram.scratch import Scratch
from nextword.ngram.sorting import Rows
from nextword.store.replace import replacing_file

# The teacher reads a few words of real text, and then a stretch. A shard is many such side by side.
WARM_UP, STRETCH = 8, 120
_MOST_TEXTS, _PROBABILITIES_AT_ONCE = 256, 1 << 22
_BIN = 32


class Draws(NamedTuple):
    """For each place: the words before it, nearest first, with `END` for `<s>` and for all before
    that; and the words drawn, in ascending order."""

    contexts: Rows
    words: NDArray[np.unsignedinteger]


class Plan(NamedTuple):
    """About `tokens` places, of which those past the length of the real text are sampled."""

    tokens: int
    shares: int
    order: int
    seed: int


def draw(teacher: LanguageModel, ids: Ids, plan: Plan, folder: Path, scratch: Scratch) -> Draws:
    """Each shard is kept in `folder`, and one that is there already is not drawn again."""
    size, random = len(teacher.vocabulary), np.random.default_rng(plan.seed)
    texts = min(max(_PROBABILITIES_AT_ONCE // size, 1), _MOST_TEXTS)
    # The teacher holds a few distributions for each text, besides its own weights.
    scratch.reserve(24 * texts * size)
    stretches = math.ceil(plan.tokens / STRETCH)
    real = random.permutation(np.arange(0, len(ids), STRETCH))[:stretches]
    starts = np.append(real, random.integers(len(ids), size=stretches - len(real)))
    dtype = np.min_scalar_type(max(size, 256))
    contexts = scratch.zeros((stretches * STRETCH, plan.order - 1), np.int32)
    draws = Draws(contexts, scratch.zeros((len(contexts), plan.shares), dtype))
    with progress("Asking the teacher", len(contexts), " tokens") as bar:
        for first in range(0, stretches, texts):
            chosen = np.arange(first, min(first + texts, stretches))
            shard = Draws._make(a[first * STRETCH : (chosen[-1] + 1) * STRETCH] for a in draws)
            if (path := folder / f"{first}.npz").exists():
                with np.load(path) as saved:
                    shard.contexts[:], shard.words[:] = saved["contexts"], saved["words"]
                bar.initial = bar.done = bar.done + len(shard.words)
                continue
            places = starts[chosen, None] + np.arange(-max(WARM_UP, plan.order), STRETCH)
            text, sampled = ids.take(places, mode="wrap"), chosen >= len(real)
            own = np.random.default_rng([plan.seed, first])
            _read(teacher, text, sampled, own, shard, bar)
            with replacing_file(path) as new:
                np.savez(new, contexts=shard.contexts, words=shard.words)
    return draws


def _read(
    teacher: LanguageModel,
    text: Rows,
    sampled: NDArray[np.bool_],
    random: np.random.Generator,
    shard: Draws,
    bar: progress,
) -> None:
    """Fill `shard` from the last `STRETCH` words of each row. A `sampled` row gets new words."""
    texts, opening = len(text), text.shape[1] - STRETCH
    contexts, words = (array.reshape(STRETCH, texts, array.shape[1]) for array in shard)
    probabilities = np.zeros((texts, len(teacher.vocabulary)), np.float32)
    state = teacher.start(texts)
    for place in range(text.shape[1]):
        if place:
            state = teacher.after(state, text[:, place - 1].copy())
        if place < opening:
            continue
        teacher.add_distribution(state, np.ones(texts), probabilities)
        _draw_and_clear(probabilities, random.random(texts), drawn := words[place - opening])
        chosen = drawn[np.arange(texts), random.integers(drawn.shape[1], size=texts)]
        text[sampled, place] = chosen[sampled]
        before = text[:, place - contexts.shape[2] : place][:, ::-1]
        contexts[place - opening] = np.where(np.cumsum(before == END, axis=1), END, before)
        bar.update(texts)


@float_kernel
def _draw_and_clear(
    probabilities: NDArray[np.float32], offsets: NDArray[np.float64], drawn: NDArray[Any]
) -> None:
    """Sums of bins of words come cheaply, and only a bin that a draw falls in is looked into."""
    size, shares = probabilities.shape[1], drawn.shape[1]
    bins = np.empty((size + _BIN - 1) // _BIN, np.float64)
    for i, row in enumerate(probabilities):
        for b in range(size // _BIN):
            total = np.float32(0)
            for word in range(_BIN):
                total += row[np.uint64(b * _BIN + word)]
            bins[b] = total
        bins[size // _BIN :] = row[size // _BIN * _BIN :].sum()
        share, b, below = bins.sum() / shares, 0, 0.0
        for k in range(shares):
            level = (k + offsets[i]) * share
            while b < len(bins) - 1 and below + bins[b] <= level:
                below += bins[b]
                b += 1
            word, reached = b * _BIN, below + row[b * _BIN]
            while reached <= level and word < min((b + 1) * _BIN, size) - 1:
                word += 1
                reached += row[word]
            drawn[i, k] = word
        row[:] = 0
