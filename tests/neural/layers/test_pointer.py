import math

import pytest
import torch

from nextword.base.models import State
from nextword.base.vocabulary import END
from nextword.neural.layers.history import History
from nextword.neural.layers.pointer import KEY_WIDTH, MATCHED, Pointer, shares

WINDOW = 7


def slow_attention(pointer, predicted, words, ids, now, opening):
    """The attention on each token in view after reading token `now`, and on the sentinel (-1)."""
    sentinel, slope, *rewards = pointer.weights(predicted[now])
    scores, tokens = [sentinel], [-1]
    for place in range(max(opening + 1, now - WINDOW + 1), now + 1):
        key = pointer.key(torch.cat([predicted[place], words[place]]))
        key = key + pointer.query(predicted[place - 1])[KEY_WIDTH:]
        score = pointer.query(predicted[now])[:KEY_WIDTH] @ key / math.sqrt(KEY_WIDTH)
        score = score + slope * math.log(now - place + 1)
        for back in range(MATCHED):
            if ids[place - 1 - back] != ids[now - back]:
                break
            score = score + rewards[back]
            if ids[now - back] == END:
                break
        scores.append(score)
        tokens.append(ids[place])
    return torch.stack(scores).softmax(0), torch.tensor(tokens)


@pytest.mark.parametrize("length", [1, 5, 40])
@torch.no_grad()
def test_it_agrees_with_a_loop_over_the_window(length):
    torch.manual_seed(0)
    pointer, predicted, words = Pointer(6), torch.randn(80, 6), torch.randn(80, 6)
    pointer.weights.weight.normal_(std=0.5)
    ids, openings = torch.randint(END, 4, (81,)), [0, 13, 15, 50]
    ids[openings] = END
    opening = torch.tensor([max(o for o in openings if o <= now) for now in range(80)])
    padded, reach = torch.cat([torch.full((MATCHED,), 2), ids]), torch.arange(80) - opening + 1
    keys, part = pointer.blank(1, 0)
    memory, found = State(History(keys), part), []
    for start in range(0, 80, length):
        run, seen = slice(start, start + length), padded[None, : MATCHED + start + length]
        *pointed, memory = pointer(
            predicted[None, run], words[None, run], seen, reach[None, run], memory, WINDOW
        )
        found.append(torch.cat(shares(*pointed, ids[None, 1:][:, run])).T)
    for now, (sentinel, copied) in enumerate(torch.cat(found)):
        weights, tokens = slow_attention(pointer, predicted, words, ids, now, int(opening[now]))
        torch.testing.assert_close(sentinel, weights[0])
        torch.testing.assert_close(copied, weights[tokens == ids[now + 1]].sum())


def test_a_beam_shares_the_history_that_its_texts_have_in_common():
    context = torch.randn(1, 100, 4)
    beam = History(context)[[0, 0, 0]].extended(latest := torch.randn(3, 1, 4), keep=100)[[2, 0]]
    assert beam.older is context
    assert torch.equal(beam.latest(2), torch.cat([context[[0, 0], -1:], latest[[2, 0]]], 1))
