"""What the PyTorch module and its compiled twin agree on. The letters are those of `model`."""

from typing import Any, NamedTuple

# The rows of a relation's table, and those of a question's that follow its three features.
PROFILE, MESSAGE, GO, END = range(4)
BIAS, HIDDEN_BIAS = 3, 4
EPSILON = 1e-6
# No flow rounds to zero, which stands for an entity that was not reached.
LEAST_FLOW = 1e-20
# The weight of the loss before the last layer, which keeps the answer on the shortlist.
WALK_LOSS = 0.5


class Shape(NamedTuple):
    depth: int
    dim: int
    frontier: int
    shortlist: int

    @property
    def widest(self) -> int:
        return max(self.frontier, self.shortlist)


class Weights(NamedTuple):
    """Tensors or arrays, or their gradients. The first three are shared by all questions."""

    relations: Any  # (L + 1, W, 4, D)
    first: Any  # (L + 1, D, D)
    second: Any  # (L + 1, D, D)
    vectors: Any  # (B, L + 1, 5, D)
    # Of a relation's message, flow and evidence.
    gates: Any  # (B, L + 1, W, 3)
    # How the flow and the evidence along an edge fall with the size of its fan.
    slopes: Any  # (B, L + 1, 2)
    output: Any  # (B, D)
    # The evidence that is spread over all entities, and over the relation's usual answers.
    priors: Any  # (B, 2)
