import numpy as np
import pytest
import torch

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.neural import nplm
from nextword.neural.layers.dropout import Dropout
from nextword.neural.layers.embedding import Embedding, RowRMSprop
from nextword.neural.layers.logbilinear import LogBilinear
from nextword.neural.layers.softmax import Softmax
from nextword.neural.layers.summary import DECAYS, Summary
from nextword.neural.spans import spans_in_order
from nextword.store import gpu
from tests.steps import predict_after

COUNTS = np.arange(2000, 0, -100)
CONTEXT = np.array([7, 3, 9, 4, 4, 12], np.int32)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_papers_settings_give_the_papers_equation():
    paper = {"activation": "tanh", "normalize": False, "tied": False, "summary": 0, "dropout": 0}
    settings = nplm.Settings(dim=30, context=4, hidden=50, direct=True, **paper)
    encoder = nplm.Nplm(settings, COUNTS, narrow=False)
    output = Softmax(Embedding(20, encoder.width, 1.0), COUNTS)
    x = encoder.words.weight[[12, 4, 4, 9]].flatten()
    h, d = encoder.hidden[0].weight, encoder.hidden[0].bias
    u, w = output.words.weight.split([50, 120], 1)
    expected = (output.bias + w @ x + u @ torch.tanh(d + h @ x)).log_softmax(0)
    torch.testing.assert_close(
        output.log_distribution(predict_after(encoder, CONTEXT))[0], expected
    )
    # The paper's count of free parameters, with n = 5: |V|(1 + nm + h) + h(1 + (n - 1)m).
    count = sum(p.numel() for p in [*encoder.parameters(), *output.parameters()])
    assert count == 20 * (1 + 5 * 30 + 50) + 50 * (1 + 4 * 30)


@pytest.mark.parametrize("diagonal", [True, False])
def test_the_log_bilinear_prediction_sums_over_the_context(diagonal):
    encoder = LogBilinear(20, 6, 3, diagonal)
    matrices = torch.diag_embed(encoder.weights) if diagonal else encoder.weights
    expected = sum(encoder.words.weight[w] @ c for w, c in zip([12, 4, 4], matrices, strict=True))
    torch.testing.assert_close(predict_after(encoder, CONTEXT)[0], expected)


def test_the_summary_is_a_decaying_sum_within_the_document():
    ids = np.random.default_rng(0).integers(2, 20, 40).astype(np.int32)
    ids[[14, 39]] = END
    text, words, summary = (
        Tokens(ids, np.array([0, 15, 40])),
        Embedding(20, 4, 1.0),
        Summary(9, COUNTS),
    )
    spans = next(spans_in_order(text, 9, 8, 5))
    expected = torch.zeros(40, len(DECAYS), 4)
    for place in range(40):
        earlier = [END, *ids[0 if place < 15 else 15 : place].tolist()][::-1][:9]
        for back, word in enumerate(earlier):
            for i, decay in enumerate(DECAYS):
                weight = decay**back * (1 - decay**2) ** 0.5 * summary.salience[word]
                expected[place, i] += weight * words.weight[word].detach()
    torch.testing.assert_close(summary(spans, words), expected)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_dropout_keeps_the_mean(rate):
    units = Dropout(rate)(torch.ones(999, 201))
    assert (units == 0).float().mean() == pytest.approx(rate, abs=0.01)
    assert units.mean() == pytest.approx(1, abs=0.02)
    assert Dropout(rate).eval()(torch.ones(5)).tolist() == [1] * 5


def test_a_gpu_drops_as_many_units_as_a_cpu(monkeypatch):
    on_cpu = Dropout(0.01)(torch.ones(99)).max()
    monkeypatch.setattr(gpu, "used", lambda _: True)
    assert Dropout(0.01)(torch.ones(99)).max() == pytest.approx(on_cpu)


def trained_table(dim, sparse, optimizer):
    torch.manual_seed(0)
    table = Embedding(30, dim, 1.0)
    table.sparse, optimizer = sparse, optimizer([table.weight])
    for _ in range(40):
        optimizer.zero_grad()
        (table(torch.randint(25, (12,))) - 1).square().sum().backward()
        optimizer.step()
    return table.weight


def test_sparse_and_dense_gradients_take_the_same_steps():
    tables = [trained_table(5, s, lambda p: RowRMSprop(p, 0.01, 0.5)) for s in (True, False)]
    torch.testing.assert_close(*tables)


def test_on_rows_of_one_feature_the_optimizer_is_adam_without_momentum():
    ours = trained_table(1, True, lambda p: RowRMSprop(p, 0.01, 0))
    adam = trained_table(1, False, lambda p: torch.optim.Adam(p, 0.01, (0.0, RowRMSprop.MEMORY)))
    torch.testing.assert_close(ours, adam)
