"""The pointer sentinel mixture of Merity, Xiong, Bradbury and Socher (2017).

Attention over the document's latest tokens copies one of them. What falls on a sentinel goes to
the softmax over the vocabulary:

    P(w) = attention[sentinel] x softmax(w) + the sum of attention[j] where token j is w

A place's score also counts its distance, and whether it followed the same tokens as now.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nextword.base.matrices import Linear
from nextword.base.models import State
from nextword.base.vocabulary import END

KEY_WIDTH = 64
# A place is rewarded for each of this many tokens before it that equal the latest ones.
MATCHED = 3
_BARRED = 1e4


class Pointer(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        # Place j is known by its token, and by the vectors predicted before and after it.
        self.key = Linear(2 * dim, KEY_WIDTH, bias=False)
        self.query = Linear(dim, 2 * KEY_WIDTH)
        # The sentinel's score, and the weights of the distance and of each match.
        self.weights = Linear(dim, 2 + MATCHED)
        nn.init.zeros_(self.weights.weight)
        self.weights.bias.data.copy_(torch.tensor([4.0, -0.5] + [1.5] * MATCHED))

    def blank(self, texts: int, tokens: int) -> tuple[Tensor, Tensor]:
        """The keys of `tokens` places, and the last predicted vector's part of the next key."""
        zeros = self.key.weight.new_zeros
        return zeros(texts, tokens, KEY_WIDTH), zeros(texts, 1, KEY_WIDTH)

    def forward(
        self,
        predicted: Tensor,
        words: Tensor,
        ids: Tensor,
        reach: Tensor,
        memory: State,
        window: int,
    ) -> tuple[Tensor, Tensor, State]:
        """The attention, (texts, length, places + 1), and the token in each place.

        `words` are the vectors of the tokens just read, with which `ids` ends.
        """
        keys, part = memory.columns
        queries, parts = self.query(predicted).float().chunk(2, 2)
        parts = torch.cat([part, parts], 1)
        own = self.key(torch.cat([predicted, words], 2)) + parts[:, :-1]
        keys = keys.extended(own, window)
        length, places = reach.shape[1], keys.length
        sentinel, slope, *rewards = self.weights(predicted).float().split(1, 2)
        scores = torch.cat([*keys.products(queries * KEY_WIDTH**-0.5), sentinel], 2)

        order = torch.arange(places + 1, dtype=torch.float32, device=reach.device)
        distance = order[-length:, None] - order  # 1 for the token just read
        distance = distance.masked_fill(distance < 1, window + 1)
        distance[:, -1].fill_(0)  # the sentinel
        beyond = (distance - (reach[..., None] - 1).clamp(max=window)).clamp_(min=0)
        scores.add_(beyond, alpha=-_BARRED).addcmul_(slope, distance.clamp(min=1).log())
        ids = ids[:, -places - MATCHED :].float()
        for reward, match in zip(rewards, _matches(ids, length), strict=True):
            scores.addcmul_(reward, match)
        return scores.softmax(2), ids[:, MATCHED:], State(keys, parts[:, -1:])


def _matches(ids: Tensor, length: int) -> list[Tensor]:
    """1 where the tokens before a place are the latest one, two and more, within a sentence."""
    latest = ids[:, 1 - length - MATCHED :, None]
    same = _equal(latest, ids[:, None]).unfold(1, length, 1).mT  # (texts, MATCHED, length, ids)
    within = (latest != END).float().unfold(1, length, 1).mT
    matches = [same[:, -1, :, MATCHED - 1 :].clone()]
    matches[0][..., -1].fill_(0)  # the sentinel
    for back in range(2, MATCHED + 1):
        match = matches[-1] * same[:, -back, :, MATCHED - back : 1 - back]
        matches.append(match.mul_(within[:, 1 - back]))
    return matches


def _equal(left: Tensor, right: Tensor) -> Tensor:
    """As floats, which a CPU compares and multiplies several times as fast as booleans."""
    return torch.eq(left, right, out=left.new_empty(len(left), left.shape[1], right.shape[2]))


def shares(attention: Tensor, tokens: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The attention on the sentinel, and on each target's earlier places: both (texts, length)."""
    tokens = functional.pad(tokens, (0, 1), value=-1)
    copied = (attention * _equal(targets[..., None].float(), tokens[:, None])).sum(2)
    return attention[..., -1], copied
