"""NBFNet (Zhu et al. 2021) in plain PyTorch: every layer sends a message along every edge."""

import numpy as np
import torch
from torch import Tensor, nn

from nextword.base.models import TripleModel
from nextword.data.graph.stored import Facts
from nextword.triples.path_net.fans import Fans
from nextword.triples.path_net.questions import Rounds


class EveryEdge(nn.Module, TripleModel):
    """DistMult messages, summed, with layer norm and shortcuts."""

    def __init__(self, facts: Facts, depth: int, dim: int) -> None:
        super().__init__()
        width, edges = 2 * facts.relations, facts.edges()
        self.whole = Fans.of(edges.questions, edges.tails, edges.entities, edges.relations)
        self.queries = nn.Embedding(width, dim)
        self.relations = nn.Parameter(torch.randn(depth, width, dim))
        self.layers = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * dim, dim), nn.LayerNorm(dim), nn.ReLU())
            for _ in range(depth)
        )
        self.judge = nn.Sequential(nn.Linear(2 * dim, 2 * dim), nn.ReLU(), nn.Linear(2 * dim, 1))

    def forward(self, fans: Fans, heads: np.ndarray, asked: np.ndarray) -> Tensor:
        columns = (np.repeat(own, np.diff(fans.starts)) for own in (fans.heads, fans.relations))
        sources, links, tails = (torch.from_numpy(c.astype(int)) for c in (*columns, fans.tails))
        query = self.queries(torch.from_numpy(asked))
        boundary = query.new_zeros(fans.entities, *query.shape)  # (entities, questions, dim)
        boundary[heads, np.arange(len(heads))] = query
        states = boundary
        for relations, layer in zip(self.relations, self.layers, strict=True):
            messages = states.index_select(0, sources) * relations[links, None]
            states = states + layer(torch.cat([states, boundary.index_add(0, tails, messages)], 2))
        return self.judge(torch.cat([states, query.expand_as(states)], 2))[..., 0].T

    @torch.no_grad()
    def score_tails(self, heads: np.ndarray, relations: np.ndarray) -> np.ndarray:
        parts = np.array_split(np.arange(len(heads)), 1 + len(heads) // 8)
        return np.vstack([self(self.whole, heads[own], relations[own]).numpy() for own in parts])

    def learn(self, rounds: Rounds, steps: int) -> None:
        """On the questions that `path-net` would get. Known answers are no rivals."""
        optimizer = torch.optim.Adam(self.parameters(), 0.005, fused=True)
        for step in range(steps):
            heads, asked, owners, tails = rounds.take(step, 0, 1)
            scores = self(rounds.fans, heads, asked)
            true = torch.zeros_like(scores, dtype=torch.bool)
            true[rounds.edges.answers(heads, asked)] = True
            wrong = scores.masked_fill(true, -torch.inf).logsumexp(1)
            optimizer.zero_grad()
            nn.functional.softplus(wrong[owners] - scores[owners, tails]).mean().backward()
            optimizer.step()
