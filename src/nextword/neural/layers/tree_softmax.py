"""The hierarchical softmax of Morin and Bengio (2005) and Mnih and Hinton (2009).

Each inner node of a tree makes a logistic choice. A leaf's probability is the product of the
choices on its path, and a word's is the sum over its leaves.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from nextword.base.models import Top
from nextword.data.corpus.stored import Corpus
from nextword.neural.layers.embedding import Embedding
from nextword.neural.network import OutputLayer
from nextword.neural.spans import Spans
from nextword.neural.trees.branch import small_branch
from nextword.neural.trees.tree import Tree
from nextword.store import gpu
from nextword.store.results import Draft, Result


class TreeOutput(OutputLayer):
    """A node's row is its vector, then its bias.

    The bias is added to `prior`, the unigram log-odds. So training starts at the unigram model,
    and weight decay pulls towards it.
    """

    prior: Tensor

    def __init__(self, tree: Tree, width: int) -> None:
        super().__init__()
        self.tree = tree
        self.nodes = Embedding(tree.nodes, width + 1, spread=0.0)
        self.register_buffer("prior", torch.zeros(tree.nodes))
        self._paths: list[Tensor] = []  # `Paths`, on the device of the latest batch

    @classmethod
    def untrained(cls, tree: Tree, counts: NDArray[np.int64], width: int) -> "TreeOutput":
        layer = cls(tree, width)
        layer.prior.copy_(torch.from_numpy(tree.unigram_logits(counts)))
        return layer

    @classmethod
    def create(cls, source: Result | Tree, data: Corpus, width: int, draft: Draft) -> "TreeOutput":
        """A new layer on a tree from a folder, or one just learned. `draft` gets a copy of it."""
        tree, kind = (
            (source, "learned") if isinstance(source, Tree) else (Tree.load(source), source.kind)
        )
        tree.save(draft)
        draft.details["tree"] = kind
        draft.details["mean_code_length"] = tree.mean_code_length(data.counts)
        draft.save_json("branch", small_branch(tree, data.counts, data.vocabulary.words))
        layer = cls.untrained(tree, data.counts, width)
        # Compile the kernels of prediction now, so that the first `predict` need not wait.
        layer.top(torch.zeros(1, width), 1)
        layer.distribution(torch.zeros(1, width))
        return layer

    @classmethod
    def restore(cls, model: Result, width: int) -> "TreeOutput":
        """The layer of a saved model, ready for its weights."""
        return cls(Tree.load(model), width)

    def loss(self, predicted: Tensor, targets: Tensor, *room: int) -> Tensor:
        return -self._follow_paths(predicted, targets, *room).mean()

    def room(self, spans: Spans) -> tuple[int, ...]:
        """The leaves and the choices of a batch, rounded up so that a GPU meets few shapes."""
        if not gpu.used(self.prior.device):
            return ()
        leaves, choices = self._costs.take(spans.targets.numpy(), 1).sum(1).tolist()
        return leaves if self.tree.single else _rounded_up(leaves), _rounded_up(choices)

    @cached_property
    def _costs(self) -> NDArray[np.int64]:
        """(2, words): the leaves of each word, and the choices on the way to them all."""
        paths = self.tree.paths
        depths = np.diff(paths.leaf_starts)[paths.leaves]
        return np.stack(
            [np.diff(paths.word_starts), np.add.reduceat(depths, paths.word_starts[:-1])]
        )

    def log_probabilities(self, predicted: Tensor, targets: Tensor) -> Tensor:
        if gpu.used(predicted.device) or torch.is_grad_enabled():
            return self._follow_paths(predicted, targets)
        from nextword.neural.trees.walks import follow_paths

        nodes, prior, vectors = self._arrays(predicted)
        scores = follow_paths(self.tree.paths, nodes, prior, vectors, targets.numpy())
        return torch.from_numpy(scores)

    @torch.no_grad()
    def distribution(self, predicted: Tensor) -> NDArray[np.float64]:
        """One product gives the chances at every node, and one pass those of the words."""
        from nextword.neural.trees.walks import spread

        extended = functional.pad(predicted.float(), (0, 1), value=1.0)
        logits = functional.linear(extended, self.nodes.weight, self.prior)
        chances = torch.stack([-logits, logits], 1).double().sigmoid_().cpu().numpy()
        return np.array([spread(self.tree.children, own, self.tree.words) for own in chances])

    def top(self, predicted: Tensor, k: int) -> Top:
        if gpu.used(predicted.device) or not self.tree.single:
            return super().top(predicted, k)
        from nextword.neural.trees.walks import best_first

        (nodes, prior, vectors), k = self._arrays(predicted), min(k, self.tree.words)
        found = [best_first(self.tree.children, nodes, prior, vector, k) for vector in vectors]
        words, probabilities = map(np.array, zip(*found, strict=True))
        return words, probabilities

    def _arrays(self, predicted: Tensor) -> tuple[NDArray[np.float32], ...]:
        """What the kernels read. Training pads the nodes' rows, and they are read in place."""
        weight = self.nodes.weight.detach()
        padded = weight.as_strided((len(weight), weight.stride(0)), weight.stride())
        return padded.numpy(), self.prior.numpy(), predicted.detach().float().contiguous().numpy()

    def _follow_paths(
        self, predicted: Tensor, targets: Tensor, visits: int = 0, choices: int = 0
    ) -> Tensor:
        """For autograd and the GPU. All the paths are laid end to end, in the room given if any."""
        if not self._paths or self._paths[0].device != targets.device:
            self._paths = [torch.tensor(a).to(targets.device) for a in self.tree.paths[:4]]
        word_starts, leaves, leaf_starts, turns = self._paths
        # A visit is an example with one of its leaves. Both results are (visits,), then (choices,).
        example, at, visited = _unroll(word_starts[targets], word_starts[targets + 1], visits)
        leaf = leaves[at]
        visit, at, chosen = _unroll(leaf_starts[leaf], leaf_starts[leaf + visited], choices)
        turn = turns[at].long()
        # The rounding errors of bfloat16 would add up along a path.
        logits = self._logits(predicted.float(), example[visit], turn // 2)
        scores = functional.logsigmoid(logits * (turn % 2 * 2 - 1)) * chosen
        paths = scores.new_zeros(len(example)).index_add(0, visit, scores)  # (visits,)
        if self.tree.single:
            return paths
        paths, empty = paths.masked_fill(~visited, -torch.inf), paths.new_zeros(len(targets))
        best = empty.scatter_reduce(0, example, paths.detach(), "amax", include_self=False)
        return best + empty.index_add(0, example, (paths - best[example]).exp()).log()

    def _logits(self, predicted: Tensor, examples: Tensor, nodes: Tensor) -> Tensor:
        """Of turning right, for each pair of an example and a node."""
        extended = functional.pad(predicted, (0, 1), value=1.0)  # (examples, width + 1)
        if gpu.used(predicted.device):
            products = (self.nodes.rows(nodes) * functional.embedding(examples, extended)).sum(1)
        else:
            used, slots = nodes.unique(return_inverse=True)
            products = _PairedProducts.apply(self.nodes.rows(used), extended, slots, examples)
        return products + self.prior[nodes]


class _PairedProducts(torch.autograd.Function):
    """`left[i] @ right[j]` for listed pairs. Its backward pass stores no vector for each pair."""

    @staticmethod
    def forward(context: Any, left: Tensor, right: Tensor, i: Tensor, j: Tensor) -> Tensor:
        context.save_for_backward(left, right, i, j)
        return left.index_select(0, i).mul_(right.index_select(0, j)).sum(1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        left, right, i, j = context.saved_tensors

        def gather(size: int, own: Tensor, table: Tensor, other: Tensor) -> Tensor:
            own, order = own.sort(stable=True)
            starts = torch.searchsorted(own, torch.arange(size, device=own.device))
            return functional.embedding_bag(
                other[order], table, starts, mode="sum", per_sample_weights=gradients[0][order]
            )

        return gather(len(left), i, right, j), gather(len(right), j, left, i), None, None


def _unroll(starts: Tensor, stops: Tensor, room: int) -> tuple[Tensor, Tensor, Tensor]:
    """The ranges `starts:stops` end to end, after the range that each member is from.

    They begin again to fill `room`, and the last result is false for those repeats.
    """
    ends = (stops - starts).cumsum(0)
    slots = torch.arange(room or int(ends[-1]), device=ends.device)
    places = slots % ends[-1]
    owner = torch.searchsorted(ends, places, right=True)
    return owner, places + (stops - ends)[owner], slots == places


def _rounded_up(size: int) -> int:
    """By a quarter at most."""
    unit = 1 << max(size.bit_length() - 3, 0)
    return -(-size // unit) * unit
