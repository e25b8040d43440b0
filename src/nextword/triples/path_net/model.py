"""Messages passed outward from a question's head, after NBFNet (Zhu et al. 2021), on a frontier
that a learnt priority prunes, after A*Net (Zhu et al. 2023).

Only the entities of a frontier get a vector. Each reads the vectors of its neighbours, and sends
two numbers along its edges: a flow, of which the largest make the next frontier, and evidence
that the edge's tail is the answer. A last layer reads only the entities with the most evidence,
and corrects it.

B questions, E entities, W relations with their inverses, L steps, D numbers in a vector.
"""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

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
    WALK_LOSS,
    Shape,
    Weights,
)

# Numbers in the code of an asked relation.
_CODE = 32


class PathNet(nn.Module):
    """Every parameter is of about unit size, so that one learning rate suits them all."""

    def __init__(self, relations: int, shape: Shape, seed: int = 0) -> None:
        super().__init__()
        self.shape, width, dim, layers = shape, 2 * relations, shape.dim, shape.depth + 1
        generator = torch.Generator().manual_seed(seed)

        def drawn(spread: float, *size: int) -> nn.Parameter:
            return nn.Parameter(spread * torch.randn(*size, generator=generator))

        self.profiles = drawn(0.3, layers, width, 1, dim)
        self.messages = drawn(0.5, layers, width, 1, dim)
        self.sending = drawn(0.1, layers, width, 2, dim)
        self.common = drawn(0.5, layers, 1, 4, dim)
        self.first, self.second = drawn(1, layers, dim, dim), drawn(1, layers, dim, dim)
        # What depends on the asked relation is a linear function of its code.
        self.codes = drawn(0.5, width, _CODE)
        self.vectors = drawn(0.5, 1 + _CODE, layers, 5, dim)
        self.gates = drawn(0.1, 1 + _CODE, layers, width, 3)
        self.slopes = drawn(0, 1 + _CODE, layers, 2)
        self.output = drawn(0.1, 1 + _CODE, dim)
        self.priors = drawn(0, 1 + _CODE, 2)
        # Added to the gates of the asked relation itself, and of its inverse.
        self.own_gates = drawn(0, 2, layers, 3)

    def weights(self, asked: Tensor) -> Weights:
        """The weights with which questions about the relations `asked` are answered."""
        width, root = len(self.codes), self.shape.dim**-0.5
        codes = nn.functional.pad(self.codes[asked] * _CODE**-0.5, (1, 0), value=1.0)

        def of_question(table: Tensor) -> Tensor:
            mixed: Tensor = torch.tensordot(codes, table, 1)
            return mixed

        own = torch.stack([asked, (asked + width // 2) % width], 1)[..., None]
        own = (own == torch.arange(width, device=asked.device)).to(codes.dtype)  # (B, 2, W)
        gates = of_question(self.gates) + torch.einsum("bow,olg->blwg", own, self.own_gates)
        relations = torch.cat([self.profiles, self.messages, self.sending], 2) + self.common
        return Weights(
            relations * relations.new_tensor([0.2, 1, root / 2, root / 2])[:, None],
            self.first * root,
            self.second * root,
            of_question(self.vectors),
            gates + gates.new_tensor([1, 0, 0]),
            of_question(self.slopes) / 2 - 0.5,
            of_question(self.output) * root,
            (of_question(self.priors) - 2).clamp(-25, 25).exp(),
        )

    def forward(self, fans: Fans, heads: Tensor, asked: Tensor) -> tuple[Tensor, Tensor]:
        """Each entity's evidence before and after the last layer: (B, E). A known answer has 0."""
        search = Search(self.weights(asked), fans, heads, asked)
        flow = torch.zeros_like(search.evidence).scatter(1, heads[:, None], 1.0)
        for layer in range(self.shape.depth):
            frontier = search.choose(flow, self.shape.frontier)
            flow = search.send(layer, frontier, search.read(layer, frontier))
        search.forget_known_answers()
        shortlist = search.choose(search.evidence, self.shape.shortlist)
        states = search.read(self.shape.depth, shortlist)
        gains = (states * search.weights.output[shortlist.questions]).sum(1).double().exp()
        evidence, cells = search.evidence.double(), (shortlist.questions, shortlist.entities)
        return evidence, evidence.index_put(cells, evidence[cells] * gains)

    def loss(
        self, fans: Fans, heads: Tensor, asked: Tensor, owners: Tensor, tails: Tensor
    ) -> Tensor:
        """`tails` answer the questions `owners`. Each competes with the wrong entities alone."""
        shares = torch.bincount(owners)[owners] ** -0.5
        total = torch.zeros((), dtype=torch.float64, device=heads.device)
        for weight, evidence in zip((WALK_LOSS, 1), self(fans, heads, asked), strict=True):
            wrong = evidence.index_put((owners, tails), evidence.new_zeros(())).sum(1)
            surprise = torch.log1p(wrong[owners] / evidence[owners, tails])
            total = total + weight * (shares * surprise).sum()
        return total / len(heads)


class Frontier(NamedTuple):
    """N entities, each of one question, and their F fans."""

    questions: Tensor
    entities: Tensor
    priorities: Tensor
    # The log of each priority over the largest of its question.
    standings: Tensor
    # (F): the place of each fan's entity among the N, and the fan.
    owners: Tensor
    fans: Tensor
    # For each edge, the place of its fan among the F, and its tail.
    edges: Tensor
    tails: Tensor


class Search:
    """The vectors and the evidence of a batch of questions, as the layers go by."""

    def __init__(self, weights: Weights, fans: Fans, heads: Tensor, asked: Tensor) -> None:
        self.weights, self.fans, self.heads, self.asked = weights, fans, heads, asked
        width = len(fans.first_by_relation) - 1
        self.inverse = (asked + width // 2) % width
        # Before any path is followed: a little for everyone, and more for the usual answers.
        questions, places = _spans(fans.first_by_relation, self.inverse)
        usual = weights.priors.new_zeros(len(heads), fans.entities)
        usual[questions, fans.heads[fans.by_relation[places]]] = fans.shares[places]
        self.evidence = weights.priors[:, :1] / fans.entities + weights.priors[:, 1:] * usual
        # The row of `states` that has an entity's latest vector. Row 0 stands for none.
        self.rows = torch.zeros_like(usual, dtype=torch.int64)
        self.states = torch.zeros_like(weights.output[:1])

    def choose(self, priority: Tensor, count: int) -> Frontier:
        best = (priority.detach() * self.fans.tie_break).topk(min(count, self.fans.entities))
        questions, places = best.values.nonzero(as_tuple=True)
        entities = best.indices[questions, places]
        standings = (best.values[questions, places] / best.values[questions, 0]).log()
        owners, fans = _spans(self.fans.first, entities)
        edges, places = _spans(self.fans.starts, fans)
        chosen = questions, entities, priority[questions, entities], standings
        return Frontier(*chosen, owners, fans, edges, self.fans.tails[places])

    def read(self, layer: int, frontier: Frontier) -> Tensor:
        """New vectors for the frontier, from its relations and its neighbours' vectors: (N, D)."""
        questions, entities, _, standings, owners, fans, edges, tails = frontier
        weights, askers = self.weights, questions[owners]
        relations, log_sizes = self.fans.relations[fans], self.fans.log_sizes[fans]
        tables, vectors = weights.relations[layer], weights.vectors[:, layer][questions]

        rows = self.rows[askers[edges], tails]
        (heard,) = rows.nonzero(as_tuple=True)
        sums = _sums(self.states[rows[heard]], edges[heard], len(fans))  # (F, D)
        counts = torch.bincount(edges[heard], minlength=len(fans)).clamp(min=1)
        gates = weights.gates[askers, layer, relations, 0] * counts**-0.5
        messages = gates[:, None] * tables[:, MESSAGE][relations] * sums
        messages = messages + log_sizes[:, None] * tables[:, PROFILE][relations]

        usual = _sums(log_sizes * (relations == self.inverse[askers]), owners, len(entities))
        evidence = self.evidence.detach()[questions, entities].log()
        features = torch.stack([standings / 4, evidence / 4 + 2, usual], 1)  # (N, 3)
        before = self.states[self.rows[questions, entities]]
        inputs = before + vectors[:, BIAS] + (features[..., None] * vectors[:, :3]).sum(1)
        inputs = inputs + _sums(messages, owners, len(entities))
        inputs = inputs * (inputs.square().mean(1, keepdim=True) + EPSILON).rsqrt()
        hidden = (inputs @ weights.first[layer] + vectors[:, HIDDEN_BIAS]).relu()
        states = before + hidden @ weights.second[layer]

        fresh = len(self.states) + torch.arange(len(states), device=states.device)
        self.rows[questions, entities], self.states = fresh, torch.cat([self.states, states])
        return cast(Tensor, states)

    def send(self, layer: int, frontier: Frontier, states: Tensor) -> Tensor:
        """Add to the evidence of the frontier's neighbours, and return their flow: (B, E)."""
        questions, entities, flows, _, owners, fans, edges, tails = frontier
        weights, askers, relations = self.weights, questions[owners], self.fans.relations[fans]
        logits = (weights.relations[layer, :, GO : END + 1][relations] * states[owners, None]).sum(
            2
        )
        logits = logits + weights.gates[askers, layer, relations, 1:]  # (F, 2)
        logits = logits + weights.slopes[askers, layer] * self.fans.log_sizes[fans, None]
        logits = logits - self.fans.log_degrees[entities[owners], None] / 2
        sent = flows[owners, None] * logits.sigmoid() + LEAST_FLOW
        cells = askers[edges] * self.fans.entities + tails
        flow, evidence = _sums(sent[edges], cells, self.evidence.numel()).unbind(1)
        self.evidence = self.evidence + evidence.view_as(self.evidence)
        return flow.view_as(self.evidence)

    def forget_known_answers(self) -> None:
        questions, fans = _spans(self.fans.first, self.heads)
        own = self.fans.relations[fans] == self.asked[questions]
        edges, places = _spans(self.fans.starts, fans[own])
        cells = questions[own][edges], self.fans.tails[places]
        self.evidence = self.evidence.index_put(cells, self.evidence.new_zeros(()))


def on_device(fans: Fans, device: torch.device) -> Fans:
    kinds = {"u": torch.int64, "f": torch.float32}
    return Fans(*(torch.from_numpy(own).to(kinds[own.dtype.kind]).to(device) for own in fans))


def _spans(starts: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """Every position of the `chosen` ranges, and before it the place of the range that holds it."""
    stops = starts[chosen + 1]
    sizes = stops - starts[chosen]
    owners = torch.repeat_interleave(sizes)
    return owners, torch.arange(len(owners), device=owners.device) + (stops - sizes.cumsum(0))[
        owners
    ]


def _sums(values: Tensor, groups: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, *values.shape[1:]).index_add(0, groups, values)
