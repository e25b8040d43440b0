import numpy as np
import pytest
import torch

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.mixture import hidden_cache
from nextword.neural import lstm
from nextword.neural.streams.kind import network
from nextword.neural.streams.model import StreamModel


def test_it_weighs_earlier_tokens_by_the_likeness_of_their_states(monkeypatch):
    monkeypatch.setattr(hidden_cache, "LONGEST", 50)
    torch.manual_seed(0)
    settings = lstm.Settings(dim=8, hidden=8, layers=1, dropout=0, pointer=0)
    module = network(lstm.Lstm, settings, np.ones(5, np.int64)).eval()
    model = StreamModel(module, Vocabulary.of("abc"), torch.device("cpu"))
    text = Tokens(
        np.random.default_rng(0).integers(5, size=420, dtype=np.int32), np.array([0, 20, 420])
    )
    text.ids[text.documents[1:] - 1] = END
    cache = hidden_cache.HiddenCache(model)
    found = cache.scan(text, np.zeros((cache.signals, 1), np.float32))[0]
    for opening, document in zip(text.documents, text.blocks(1), strict=False):
        state, states = model.start(1), []
        for now, token in enumerate(document.ids):
            states.append(model.hidden(state)[0].numpy())
            states[-1] = states[-1] / np.linalg.norm(states[-1])
            state, seen = model.after(state, token[None]), slice(max(0, now - 50), now)
            for column, sharpness in enumerate(hidden_cache.SHARPNESSES if now else ()):
                weights = np.exp(sharpness * (np.array(states[seen]) @ states[-1]))
                expected = weights[document.ids[seen] == token].sum() / weights.sum()
                assert found[opening + now, column] == pytest.approx(expected, abs=1e-4)
