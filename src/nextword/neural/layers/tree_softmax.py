"""The hierarchical softmax of Morin and Bengio (2005) and Mnih and Hinton (2009).

Each inner node of a tree makes a logistic choice. A leaf's probability is the product of the
choices on its path, and a word's is the sum over its leaves.
"""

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
from nextword.neural.trees.branch import small_branch
from nextword.neural.trees.tree import Tree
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

    def log_probabilities(self, predicted: Tensor, targets: Tensor) -> Tensor:
        if predicted.is_cuda or torch.is_grad_enabled():
            # The rounding errors of bfloat16 would add up along a path.
            with torch.autocast(predicted.device.type, enabled=False):
                return self._follow_paths(predicted.float(), targets)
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
        if predicted.is_cuda or not self.tree.single:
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

    def _follow_paths(self, predicted: Tensor, targets: Tensor) -> Tensor:
        """For autograd and the GPU. All the paths are laid end to end, so none is padded."""
        if not self._paths or self._paths[0].device != targets.device:
            self._paths = [torch.tensor(a, device=targets.device) for a in self.tree.paths[:4]]
        word_starts, leaves, leaf_starts, turns = self._paths
        example, at = _unroll(word_starts, targets)  # (visits,): an example with one of its leaves
        visit, at = _unroll(leaf_starts, leaves[at])  # (choices,)
        turn = turns[at].long()
        used, slot = (turn // 2).unique(return_inverse=True)
        extended = functional.pad(predicted, (0, 1), value=1.0)  # (examples, width + 1)
        logits = _PairedProducts.apply(self.nodes(used), extended, slot, example[visit])
        choices = functional.logsigmoid((logits + self.prior[turn // 2]) * (turn % 2 * 2 - 1))
        paths = choices.new_zeros(len(example)).index_add(0, visit, choices)  # (visits,)
        if self.tree.single:
            return paths
        empty = paths.new_zeros(len(targets))
        best = empty.scatter_reduce(0, example, paths.detach(), "amax", include_self=False)
        return best + empty.index_add(0, example, (paths - best[example]).exp()).log()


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


def _unroll(starts: Tensor, items: Tensor) -> tuple[Tensor, Tensor]:
    """The ranges `starts[item]:starts[item + 1]` end to end, after the range that each is from."""
    lengths = starts[items + 1] - starts[items]
    owner = torch.repeat_interleave(lengths)
    shift = starts[items + 1] - lengths.cumsum(0)
    return owner, torch.arange(len(owner), device=owner.device) + shift[owner]
