"""The network of `model` for one question at a time, compiled. It touches only what it reaches."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from nextword.base.kernels import float_kernel
from nextword.triples.path_net.fans import Fans
from nextword.triples.path_net.weights import (
    BIAS,
    END,
    EPSILON,
    GO,
    HIDDEN_BIAS,
    LEAST_FLOW,
    MESSAGE,
    PROFILE,
    Shape,
    Weights,
)

single = np.float32
# A part of a kernel. With no entry from Python, which unpacks every array, it compiles much sooner.
stage: Any = register_jitable(fastmath=True, error_model="numpy", forceinline=True)


class Trace(NamedTuple):
    """What a search leaves behind. A row is an entity in one layer, and row 0 stands for none."""

    # Where each layer's rows start.
    layers: Any
    # Of each row. `slots` says where the slots of its fans start.
    entities: Any
    before: Any
    priorities: Any
    features: Any
    scales: Any
    inputs: Any
    hidden: Any
    states: Any
    slots: Any
    # Of each slot: its shares of flow and evidence, and where the rows that it heard start.
    sent: Any
    first_heard: Any
    heard: Any
    # Of each entity.
    rows: Any
    flow: Any
    evidence: Any

    @classmethod
    def empty(cls, shape: Shape, entities: int, most_edges: int) -> "Trace":
        rows = 2 + (shape.depth - 1) * shape.frontier + shape.shortlist
        edges = 1 + (shape.depth + 1) * most_edges
        fields = (
            np.ones(shape.depth + 2, np.int64),
            *np.zeros((2, rows), np.uint32),
            np.zeros(rows, single),
            np.zeros((rows, 3), single),
            np.zeros(rows, single),
            *np.zeros((3, rows, shape.dim), single),
            np.zeros(rows + 1, np.int64),
            np.zeros((edges, 2), single),
            *np.zeros((2, edges), np.uint32),
            np.zeros(entities, np.uint32),
            *np.zeros((2, entities), single),
        )
        return cls._make(fields)


@float_kernel
def search(
    weights: Weights, fans: Fans, shape: Shape, trace: Trace, b: int, head: int, asked: int
) -> None:
    """Answer question `b` of the batch. The last layer's correction is left to `gain`."""
    flow, evidence, layers = trace.flow, trace.evidence, trace.layers
    width = len(fans.first_by_relation) - 1
    inverse = (asked + width // 2) % width
    for row in range(layers[-1]):
        trace.rows[trace.entities[row]] = 0
    evidence.fill(weights.priors[b, 0] / len(evidence))
    for place in range(fans.first_by_relation[inverse], fans.first_by_relation[inverse + 1]):
        evidence[fans.heads[fans.by_relation[place]]] += weights.priors[b, 1] * fans.shares[place]

    flow.fill(0)
    flow[head] = 1
    for layer in range(shape.depth + 1):
        last = layer == shape.depth
        if last:
            forget_known_answers(fans, head, asked, evidence)
        room = shape.shortlist if last else shape.frontier
        _choose(evidence if last else flow, room, fans.tie_break, trace, layer)
        _gather(weights, fans, trace, b, layer, inverse)
        _update(weights, trace, b, layer)
        if not last:
            _send(weights, fans, trace, b, layer)


@stage
def forget_known_answers(fans: Fans, head: int, asked: int, values: Any) -> None:
    for fan in range(fans.first[head], fans.first[head + 1]):
        if fans.relations[fan] == asked:
            for edge in range(fans.starts[fan], fans.starts[fan + 1]):
                values[fans.tails[edge]] = 0


@stage
def _choose(priority: Any, room: int, tie_break: Any, trace: Trace, layer: int) -> None:
    """Give the layer its rows: the entities of highest priority, which are kept in a heap."""
    start, count = trace.layers[layer], 0
    for entity in range(len(priority)):
        count += priority[entity] > 0
    room = min(room, count)
    stop = trace.layers[layer + 1] = start + room
    entities, keys = trace.entities[start:stop], trace.scales[start:stop]
    keys.fill(0)
    best = least = single(0)
    for entity in range(len(priority)):
        key = priority[entity] * tie_break[entity]
        if key <= least:
            continue
        best, parent, child = max(best, key), 0, 1
        while child < room:
            child += keys[min(child + 1, room - 1)] < keys[child]
            if key <= keys[child]:
                break
            keys[parent], entities[parent] = keys[child], entities[child]
            parent, child = child, 2 * child + 1
        keys[parent], entities[parent] = key, entity
        least = keys[0]
    for row in range(start, stop):
        entity = trace.entities[row]
        trace.priorities[row], trace.before[row] = priority[entity], trace.rows[entity]
        trace.features[row, 0] = math.log(trace.scales[row] / best) / 4
        trace.features[row, 1] = math.log(trace.evidence[entity]) / 4 + 2


@stage
def _gather(weights: Weights, fans: Fans, trace: Trace, b: int, layer: int, inverse: int) -> None:
    """Each row's input, from its relations and its neighbours' vectors."""
    tables, vectors = weights.relations[layer], weights.vectors[b, layer]
    gates, tails, starts = weights.gates[b, layer], fans.tails, fans.starts
    inputs, states, heard, rows = trace.inputs, trace.states, trace.heard, trace.rows
    first_heard, features, dim = trace.first_heard, trace.features, inputs.shape[1]
    slot = trace.slots[trace.layers[layer]]
    for row in range(trace.layers[layer], trace.layers[layer + 1]):
        entity, before, usual = trace.entities[row], trace.before[row], single(0)
        for k in range(dim):
            inputs[row, k] = states[before, k] + vectors[BIAS, k]
        for fan in range(fans.first[entity], fans.first[entity + 1]):
            relation, log_size = fans.relations[fan], fans.log_sizes[fan]
            if relation == inverse:
                usual = log_size
            for k in range(dim):
                inputs[row, k] += log_size * tables[relation, PROFILE, k]
            start = stop = np.int64(first_heard[slot])
            for edge in range(starts[fan], starts[fan + 1]):
                if rows[tails[edge]]:
                    heard[stop] = rows[tails[edge]]
                    stop += 1
            slot += 1
            first_heard[slot] = stop
            if stop > start:
                gate = gates[relation, 0] / math.sqrt(single(stop - start))
                for place in range(start, stop):
                    sender = heard[place]
                    for k in range(dim):
                        inputs[row, k] += gate * tables[relation, MESSAGE, k] * states[sender, k]
        trace.slots[row + 1], features[row, 2] = slot, usual
        for feature in range(3):
            value = features[row, feature]
            for k in range(dim):
                inputs[row, k] += value * vectors[feature, k]
        squares = single(0)
        for k in range(dim):
            squares += inputs[row, k] * inputs[row, k]
        scale = trace.scales[row] = single(1 / math.sqrt(squares / dim + EPSILON))
        for k in range(dim):
            inputs[row, k] *= scale


@stage
def _update(weights: Weights, trace: Trace, b: int, layer: int) -> None:
    start, stop = trace.layers[layer], trace.layers[layer + 1]
    hidden, states, bias = trace.hidden, trace.states, weights.vectors[b, layer, HIDDEN_BIAS]
    np.dot(trace.inputs[start:stop], weights.first[layer], hidden[start:stop])
    for row in range(start, stop):
        for k in range(len(bias)):
            hidden[row, k] = max(hidden[row, k] + bias[k], single(0))
    np.dot(hidden[start:stop], weights.second[layer], states[start:stop])
    for row in range(start, stop):
        before, trace.rows[trace.entities[row]] = trace.before[row], row
        for k in range(len(bias)):
            states[row, k] += states[before, k]


@stage
def _send(weights: Weights, fans: Fans, trace: Trace, b: int, layer: int) -> None:
    """Send flow and evidence along the edges of the layer's rows."""
    tables, gates = weights.relations[layer], weights.gates[b, layer]
    slopes, tails, starts = weights.slopes[b, layer], fans.tails, fans.starts
    states, sent, flow, evidence = trace.states, trace.sent, trace.flow, trace.evidence
    one = single(1)
    flow.fill(0)
    for row in range(trace.layers[layer], trace.layers[layer + 1]):
        entity, slot, own = trace.entities[row], trace.slots[row], trace.priorities[row]
        crowd = fans.log_degrees[entity] / single(2)
        for fan in range(fans.first[entity], fans.first[entity + 1]):
            relation, log_size = fans.relations[fan], fans.log_sizes[fan]
            go = gates[relation, 1] + slopes[0] * log_size - crowd
            end = gates[relation, 2] + slopes[1] * log_size - crowd
            for k in range(states.shape[1]):
                go += states[row, k] * tables[relation, GO, k]
                end += states[row, k] * tables[relation, END, k]
            go = sent[slot, 0] = one / (one + math.exp(min(-go, single(40))))
            end = sent[slot, 1] = one / (one + math.exp(min(-end, single(40))))
            go, end = own * go + single(LEAST_FLOW), own * end + single(LEAST_FLOW)
            slot += 1
            for edge in range(starts[fan], starts[fan + 1]):
                tail = tails[edge]
                flow[tail] += go
                evidence[tail] += end


@stage
def gain(weights: Weights, trace: Trace, b: int, row: int) -> float:
    """The log of the factor by which the last layer corrects a row's evidence."""
    total = single(0)
    for k in range(trace.states.shape[1]):
        total += trace.states[row, k] * weights.output[b, k]
    return np.float64(total)


@float_kernel
def write_shares(weights: Weights, trace: Trace, b: int, known: float, shares: Any) -> None:
    """After a search: each new answer's share of the corrected evidence. Others get `known`."""
    evidence, total = trace.evidence, 1e-30
    for row in range(trace.layers[-2], trace.layers[-1]):
        evidence[trace.entities[row]] *= math.exp(min(max(gain(weights, trace, b, row), -30), 30))
    for entity in range(len(evidence)):
        total += evidence[entity]
    scale = single(1 / total)
    for entity in range(len(evidence)):
        own = evidence[entity]
        shares[entity] = max(own * scale, single(1e-35)) if own else single(known)
