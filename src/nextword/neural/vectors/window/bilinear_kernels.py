"""The gradients of `scorers.Bilinear`, by hand: about six times as fast as autograd.

The kernel works on one group of windows at a time, so as to stay in the cache, and takes every
`parts`-th group from `part` on. It writes each group's share of the batch's mean loss, and the
gradient of that loss: a row for each id, and a copy a group of the weights that all windows share.
Scores are laid out as (rivals, windows), so that the innermost loops are long.
"""

import numpy as np

from nextword.base.kernels import float_kernel
from nextword.base.tokens import Ids
from nextword.neural.vectors.window.row_adagrad import Floats

# Of each position, from a window's first word. A tuple's length is part of its type, so loops
# over it are unrolled and their sums stay in registers.
Offsets = tuple[int, ...]

# The windows in a run of the bilinear scorer: a multiple of 8.
STRETCH = 32
ZERO, ONE = np.float32(0), np.float32(1)


@float_kernel
def bilinear_gradients(
    features: Floats,
    targets: Floats,
    positions: Floats,
    offsets: Offsets,
    runs: Ids,  # (groups, runs, words)
    ids: Ids,  # for each group: the middles, then the rivals
    d_features: Floats,
    d_targets: Floats,
    d_positions: Floats,
    losses: Floats,
    part: int,
    parts: int,
) -> None:
    for g in range(part, len(runs), parts):
        inputs, contexts = _contexts(features, positions, offsets, runs[g])
        words, d_words, windows = _gathered(targets, ids[g]), d_targets[g], len(contexts)
        scores = np.dot(words[windows:], contexts.T)  # (rivals, windows)
        losses[g], d_true = _cross_entropy(contexts, words, scores, len(runs))
        np.dot(scores, contexts, d_words[windows:])
        d_contexts = np.dot(scores.T, words[windows:])
        for i in range(windows):
            slope = d_true[i]
            for d in range(contexts.shape[1]):
                d_contexts[i, d] += slope * words[i, d]
                d_words[i, d] = slope * contexts[i, d]
        _contexts_back(inputs, positions, offsets, d_contexts, d_features[g], d_positions[g])


@float_kernel
def _contexts(
    features: Floats, positions: Floats, offsets: Offsets, runs: Ids
) -> tuple[Floats, Floats]:
    """The features of each word of the runs, fetched once, and the context of each window."""
    inputs = _gathered(features, runs.reshape(-1))
    contexts = _aligned(len(runs) * STRETCH, features.shape[1])
    for r in range(len(runs)):
        out = contexts[r * STRETCH : (r + 1) * STRETCH]
        _convolve(inputs[r * runs.shape[1] :], positions, offsets, out)
    return inputs, contexts


@float_kernel
def _contexts_back(
    inputs: Floats,
    positions: Floats,
    offsets: Offsets,
    d_contexts: Floats,
    d_inputs: Floats,
    d_positions: Floats,
) -> None:
    """A word's gradient is the same convolution, mirrored, over its run's padded contexts."""
    span, dim = positions.shape
    mirrored, padded = _aligned(span, dim), _aligned(STRETCH + 2 * span, dim)
    for p in range(span):
        for d in range(dim):
            mirrored[p, d] = positions[span - 1 - p, d]
    padded.fill(0)
    d_positions.fill(0)
    for r in range(len(d_contexts) // STRETCH):
        first = r * (STRETCH + span)
        d_run = padded[span:]
        for i in range(STRETCH):
            for d in range(dim):
                d_run[i, d] = d_contexts[r * STRETCH + i, d]
        _convolve(padded, mirrored, offsets, d_inputs[first : first + STRETCH + span])
        for p in range(span):
            for i in range(0, STRETCH, 8):
                seen, d_seen = inputs[first + offsets[p] + i :], d_run[i:]
                for d in range(dim):
                    total = d_positions[p, d]
                    for j in range(8):
                        total += seen[j, d] * d_seen[j, d]
                    d_positions[p, d] = total


@float_kernel
def _convolve(inputs: Floats, weights: Floats, offsets: Offsets, out: Floats) -> None:
    """out[i] = the sum over p of weights[p] * inputs[i + offsets[p]]."""
    for i in range(len(out)):
        window = inputs[i:]
        for d in range(out.shape[1]):
            total = ZERO
            for p in range(len(offsets)):
                total += weights[p, d] * window[np.uint64(offsets[p]), d]
            out[i, d] = total


@float_kernel
def _gathered(table: Floats, ids: Ids) -> Floats:
    rows = _aligned(len(ids), table.shape[1])
    for i in range(len(ids)):
        row = ids[i]
        for d in range(table.shape[1]):
            rows[i, d] = table[row, d]
    return rows


@float_kernel
def _aligned(rows: int, columns: int) -> Floats:
    """An empty matrix that starts on a cache line, so that no vector straddles two."""
    memory = np.empty(rows * columns + 16, np.float32)
    skip = -np.int64(memory.ctypes.data // 4) % 16
    return memory[skip : skip + rows * columns].reshape(rows, columns)


@float_kernel
def _cross_entropy(
    contexts: Floats, words: Floats, scores: Floats, groups: int
) -> tuple[float, Floats]:
    """The loss and the gradient of the true words' scores. The rivals' `scores` become theirs."""
    rivals, windows = scores.shape
    true = np.empty(windows, np.float32)
    for i in range(windows):
        score = ZERO
        for d in range(contexts.shape[1]):
            score += contexts[i, d] * words[i, d]
        true[i] = score
    top = true.copy()
    for k in range(rivals):
        for i in range(windows):
            top[i] = max(top[i], scores[k, i])
    others = np.zeros(windows, np.float32)
    for k in range(rivals):
        for i in range(windows):
            scores[k, i] = _exp(scores[k, i] - top[i])
            others[i] += scores[k, i]
    share = np.float32(1 / (groups * windows))
    loss = 0.0
    scale, d_true = np.empty(windows, np.float32), np.empty(windows, np.float32)
    for i in range(windows):
        total = others[i] + _exp(true[i] - top[i])
        loss += np.log(total) + top[i] - true[i]
        scale[i] = share / total
        d_true[i] = -others[i] * scale[i]
    for k in range(rivals):
        for i in range(windows):
            scores[k, i] *= scale[i]
    return float(loss * share), d_true


@float_kernel
def _exp(x: np.float32) -> np.float32:
    """exp(x) for x <= 0, as the 32nd power of a Taylor series: unlike libm's, it vectorizes."""
    y = max(x, np.float32(-20)) * np.float32(1 / 32)
    series = ONE
    for n in range(6, 0, -1):
        series = ONE + series * y * np.float32(1 / n)
    for _ in range(5):
        series *= series
    return series
