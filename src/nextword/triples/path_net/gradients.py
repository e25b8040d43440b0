"""The loss of `model` and its gradient for one question at a time, from the trace of its search."""

import math
from typing import Any, NamedTuple

import numpy as np

from nextword.base.kernels import float_kernel
from nextword.triples.path_net.fans import Fans
from nextword.triples.path_net.search import Trace, forget_known_answers, gain, single, stage
from nextword.triples.path_net.weights import (
    BIAS,
    END,
    GO,
    HIDDEN_BIAS,
    MESSAGE,
    PROFILE,
    WALK_LOSS,
    Shape,
    Weights,
)

# A gradient below this is followed no further. A wrong answer gives its question about 1.
NEGLIGIBLE = 1e-5


class Slopes(NamedTuple):
    """The gradients of the parts of a `Trace` that have these names, and room for a matrix's."""

    states: Any
    hidden: Any
    inputs: Any
    priorities: Any
    flow: Any
    evidence: Any
    matrix: Any

    @classmethod
    def like(cls, trace: Trace) -> "Slopes":
        dim = trace.states.shape[1]
        own = (np.zeros_like(getattr(trace, name)) for name in cls._fields[:-1])
        return cls._make([*own, np.zeros((dim, dim), single)])


@float_kernel
def learn(
    weights: Weights,
    fans: Fans,
    shape: Shape,
    trace: Trace,
    b: int,
    head: int,
    asked: int,
    tails: Any,
    gradients: Weights,
    d: Slopes,
) -> float:
    """After a search: add to `gradients`, and return the loss of the answers `tails`."""
    d.states[: trace.layers[-1]].fill(0)
    loss = _judge(weights, trace, b, tails, gradients, d)
    forget_known_answers(fans, head, asked, d.evidence)
    _through_priors(fans, b, asked, gradients, d)
    for layer in range(shape.depth, -1, -1):
        if layer < shape.depth:
            _through_sending(weights, fans, trace, b, layer, gradients, d)
        _through_update(weights, trace, b, layer, gradients, d)
        _through_gathering(weights, fans, trace, b, layer, gradients, d)
    return float(loss)


@stage
def _judge(
    weights: Weights, trace: Trace, b: int, tails: Any, gradients: Weights, d: Slopes
) -> float:
    """The loss, and its gradient at the evidence and at the last layer's vectors."""
    evidence, start, stop = trace.evidence, trace.layers[-2], trace.layers[-1]
    own, share = np.empty(len(tails)), 1 / math.sqrt(len(tails))
    for place in range(len(tails)):
        own[place], evidence[tails[place]] = evidence[tails[place]], 0
    # The evidence of all wrong entities, before and after the correction.
    before = 0.0
    for entity in range(len(evidence)):
        before += evidence[entity]
    after, factors = before, np.empty(stop)
    for row in range(start, stop):
        factors[row] = math.exp(gain(weights, trace, b, row))
        after += evidence[trace.entities[row]] * (factors[row] - 1)
    after = max(after, 0.0)

    loss = d_before = d_after = 0.0
    for place in range(len(tails)):
        row = trace.rows[tails[place]]
        corrected = own[place] * (factors[row] if row >= start else 1.0)
        loss += WALK_LOSS * math.log1p(before / own[place]) + math.log1p(after / corrected)
        d_before += share * WALK_LOSS / (before + own[place])
        d_after += share / (after + corrected)
    d.evidence.fill(d_before + d_after)
    for row in range(start, stop):
        entity = trace.entities[row]
        d.evidence[entity] = d_before + d_after * factors[row]
        d.priorities[row] = d_after * factors[row] * evidence[entity]
    for place in range(len(tails)):
        row = trace.rows[tails[place]]
        missed = share * after / (after + own[place] * (factors[row] if row >= start else 1.0))
        missed_before = share * WALK_LOSS * before / (before + own[place])
        d.evidence[tails[place]] = -(missed + missed_before) / own[place]
        d.priorities[row] = -missed
    # In the last layer, `d.priorities` has held the gradient of each row's gain.
    for row in range(start, stop):
        slope = d.priorities[row]
        for k in range(trace.states.shape[1]):
            d.states[row, k] = slope * weights.output[b, k]
            gradients.output[b, k] += slope * trace.states[row, k]
    return share * loss


@stage
def _through_priors(fans: Fans, b: int, asked: int, gradients: Weights, d: Slopes) -> None:
    width, evidence = len(fans.first_by_relation) - 1, d.evidence
    inverse, everyone, usual = (asked + width // 2) % width, 0.0, 0.0
    for entity in range(len(evidence)):
        everyone += evidence[entity]
    for place in range(fans.first_by_relation[inverse], fans.first_by_relation[inverse + 1]):
        usual += evidence[fans.heads[fans.by_relation[place]]] * fans.shares[place]
    gradients.priors[b, 0], gradients.priors[b, 1] = everyone / len(evidence), usual


@stage
def _through_sending(
    weights: Weights, fans: Fans, trace: Trace, b: int, layer: int, gradients: Weights, d: Slopes
) -> None:
    tables, d_tables = weights.relations[layer], gradients.relations[layer]
    d_gates, d_slopes = gradients.gates[b, layer], gradients.slopes[b, layer]
    states, d_states, sent, one = trace.states, d.states, trace.sent, single(1)
    d_flow, d_evidence, tails, starts = d.flow, d.evidence, fans.tails, fans.starts
    start, stop = trace.layers[layer], trace.layers[layer + 1]
    # Flow matters only where it reached the next frontier, which the shortlist is not.
    onward = min(trace.layers[layer + 2], trace.layers[-2])
    for row in range(stop, onward):
        d_flow[trace.entities[row]] = d.priorities[row]
    for row in range(start, stop):
        entity, slot, own = trace.entities[row], trace.slots[row], trace.priorities[row]
        d_own = single(0)
        for fan in range(fans.first[entity], fans.first[entity + 1]):
            go, end, relation = single(0), single(0), fans.relations[fan]
            for edge in range(starts[fan], starts[fan + 1]):
                go += d_flow[tails[edge]]
                end += d_evidence[tails[edge]]
            go, end = go * sent[slot, 0], end * sent[slot, 1]
            d_own += go + end
            go, end = go * own * (one - sent[slot, 0]), end * own * (one - sent[slot, 1])
            slot += 1
            if abs(go) + abs(end) < NEGLIGIBLE:
                continue
            d_gates[relation, 1] += go
            d_gates[relation, 2] += end
            d_slopes[0] += go * fans.log_sizes[fan]
            d_slopes[1] += end * fans.log_sizes[fan]
            for k in range(states.shape[1]):
                d_states[row, k] += go * tables[relation, GO, k] + end * tables[relation, END, k]
            for k in range(states.shape[1]):
                d_tables[relation, GO, k] += go * states[row, k]
                d_tables[relation, END, k] += end * states[row, k]
        d.priorities[row] = d_own
    for row in range(stop, onward):
        d_flow[trace.entities[row]] = 0


@stage
def _through_update(
    weights: Weights, trace: Trace, b: int, layer: int, gradients: Weights, d: Slopes
) -> None:
    start, stop = trace.layers[layer], trace.layers[layer + 1]
    hidden, d_hidden, d_bias = trace.hidden, d.hidden, gradients.vectors[b, layer, HIDDEN_BIAS]
    np.dot(d.states[start:stop], weights.second[layer].T, d_hidden[start:stop])
    for row in range(start, stop):
        for k in range(len(d_bias)):
            d_hidden[row, k] *= single(hidden[row, k] > 0)
            d_bias[k] += d_hidden[row, k]
    np.dot(d_hidden[start:stop], weights.first[layer].T, d.inputs[start:stop])
    _add_product(hidden[start:stop], d.states[start:stop], gradients.second[layer], d.matrix)
    _add_product(trace.inputs[start:stop], d_hidden[start:stop], gradients.first[layer], d.matrix)


@stage
def _add_product(inputs: Any, d_outputs: Any, gradient: Any, room: Any) -> None:
    if len(inputs):
        np.dot(inputs.T, d_outputs, room)
        for i in range(len(room)):
            for k in range(len(room)):
                gradient[i, k] += room[i, k]


@stage
def _through_gathering(
    weights: Weights, fans: Fans, trace: Trace, b: int, layer: int, gradients: Weights, d: Slopes
) -> None:
    tables, d_tables = weights.relations[layer], gradients.relations[layer]
    gates, d_gates = weights.gates[b, layer], gradients.gates[b, layer]
    inputs, d_inputs, states, d_states = trace.inputs, d.inputs, trace.states, d.states
    d_vectors, dim = gradients.vectors[b, layer], inputs.shape[1]
    for row in range(trace.layers[layer], trace.layers[layer + 1]):
        entity, before, slot = trace.entities[row], trace.before[row], trace.slots[row]
        along, scale, size = single(0), trace.scales[row], single(0)
        for k in range(dim):
            along += d_inputs[row, k] * inputs[row, k]
            size += abs(d_inputs[row, k])
        along /= single(dim)
        for k in range(dim):
            d_inputs[row, k] = scale * (d_inputs[row, k] - along * inputs[row, k])
        for k in range(dim):
            d_states[before, k] += d_states[row, k] + d_inputs[row, k]
        if size * scale < NEGLIGIBLE:
            continue
        for vector in range(BIAS + 1):
            value = trace.features[row, vector] if vector < BIAS else single(1)
            for k in range(dim):
                d_vectors[vector, k] += value * d_inputs[row, k]
        for fan in range(fans.first[entity], fans.first[entity + 1]):
            relation, log_size = fans.relations[fan], fans.log_sizes[fan]
            for k in range(dim):
                d_tables[relation, PROFILE, k] += log_size * d_inputs[row, k]
            start, stop = trace.first_heard[slot], trace.first_heard[slot + 1]
            slot += 1
            if start == stop:
                continue
            root = single(1) / math.sqrt(single(stop - start))
            gate, d_gate = gates[relation, 0] * root, single(0)
            for place in range(start, stop):
                sender = trace.heard[place]
                for k in range(dim):
                    both = d_inputs[row, k] * states[sender, k]
                    d_gate += both * tables[relation, MESSAGE, k]
                    d_tables[relation, MESSAGE, k] += gate * both
                for k in range(dim):
                    d_states[sender, k] += gate * d_inputs[row, k] * tables[relation, MESSAGE, k]
            d_gates[relation, 0] += d_gate * root
