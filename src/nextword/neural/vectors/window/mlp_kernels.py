"""The gradients of `scorers.Mlp`, by hand, as `learner` asks for them.

Scores are laid out as (rivals, windows), so that the innermost loops are long.
"""

import numpy as np

from nextword.base.kernels import float_kernel
from nextword.base.tokens import Ids
from nextword.neural.vectors.window.row_adagrad import Floats

ZERO, ONE = np.float32(0), np.float32(1)


@float_kernel
def mlp_gradients(
    features: Floats,
    around: Floats,
    middle: Floats,
    bias: Floats,
    output: Floats,
    ids: Ids,  # for each group: the words around each window, then the middles, then the rivals
    windows: int,
    d_features: Floats,
    d_around: Floats,
    d_middle: Floats,
    d_bias: Floats,
    d_output: Floats,
    losses: Floats,
    part: int,
    parts: int,
) -> None:
    groups, dim = len(ids), features.shape[1]
    first_middle = windows * around.shape[1] // dim
    for g in range(part, groups, parts):
        # The features are gathered into the rows that their gradients will replace.
        for i in range(ids.shape[1]):
            row = ids[g, i]
            for d in range(dim):
                d_features[g, i, d] = features[row, d]
        inputs = d_features[g, :first_middle].reshape(windows, -1)
        words = d_features[g, first_middle:]
        contexts = np.dot(around, inputs.T)  # (hidden, windows)
        candidates = np.dot(middle, words.T)  # (hidden, windows + rivals)
        losses[g] = _hinge(contexts, candidates, bias[0], output[0], groups, d_bias[g], d_output[g])
        np.dot(contexts, inputs, d_around[g])
        np.dot(contexts.T, around, inputs)
        np.dot(candidates, words, d_middle[g])
        np.dot(candidates.T, middle, words)


@float_kernel
def _hinge(
    contexts: Floats,
    candidates: Floats,
    bias: Floats,
    output: Floats,
    groups: int,
    d_bias: Floats,
    d_output: Floats,
) -> float:
    """From the two shares of the hidden layer to the loss, and back: both become gradients."""
    hidden, windows = contexts.shape
    rivals = candidates.shape[1] - windows
    true = np.zeros(windows, np.float32)
    scores = np.zeros((rivals, windows), np.float32)
    for h in range(hidden):
        context, weight, offset = contexts[h], output[h], bias[h]
        for i in range(windows):
            context[i] += offset
            true[i] += weight * _hardtanh(context[i] + candidates[h, i])
        for k in range(rivals):
            rival = candidates[h, windows + k]
            for i in range(windows):
                scores[k, i] += weight * _hardtanh(context[i] + rival)

    share = np.float32(1 / (groups * windows * rivals))
    loss = ZERO
    d_true, d_scores = np.zeros(windows, np.float32), scores
    for k in range(rivals):
        for i in range(windows):
            shortfall = ONE - true[i] + scores[k, i]
            loss += shortfall if shortfall > 0 else ZERO
            d_scores[k, i] = share if shortfall > 0 else ZERO
            d_true[i] -= d_scores[k, i]

    d_context = np.empty(windows, np.float32)
    for h in range(hidden):
        context, weight = contexts[h], output[h]
        d_weight = d_offset = ZERO
        for i in range(windows):
            total = context[i] + candidates[h, i]
            d_weight += d_true[i] * _hardtanh(total)
            d_context[i] = d_true[i] if abs(total) < ONE else ZERO
            candidates[h, i] = weight * d_context[i]
        for k in range(rivals):
            rival, d_rival = candidates[h, windows + k], ZERO
            for i in range(windows):
                total = context[i] + rival
                d_weight += d_scores[k, i] * _hardtanh(total)
                d_total = d_scores[k, i] if abs(total) < ONE else ZERO
                d_context[i] += d_total
                d_rival += d_total
            candidates[h, windows + k] = weight * d_rival
        for i in range(windows):
            context[i] = weight * d_context[i]
            d_offset += context[i]
        d_output[0, h], d_bias[0, h] = d_weight, d_offset
    return float(loss * share)


@float_kernel
def _hardtanh(x: np.float32) -> np.float32:
    return min(max(x, -ONE), ONE)
