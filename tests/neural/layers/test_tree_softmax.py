import numpy as np
import pytest
import torch

from nextword.base.models import largest
from nextword.neural.layers.tree_softmax import TreeOutput
from tests.neural.trees.shapes import SHAPES, codes, make_tree, zipf

WIDTH = 8


def random_layer(shape, words, spread=1.0):
    torch.manual_seed(0)
    layer = TreeOutput.untrained(make_tree(shape, zipf(words)), zipf(words), WIDTH)
    layer.nodes.weight.data.normal_(std=spread)
    return layer


def obvious(layer, predicted):
    """(examples, words): the sum over a word's leaves of the product of their choices."""
    nodes = layer.nodes.weight.double()
    logits = predicted.double() @ nodes[:, :-1].T + nodes[:, -1] + layer.prior
    columns = [0] * layer.tree.words
    for word, path in codes(layer.tree):
        chances = [(logits[:, node] if side else -logits[:, node]).sigmoid() for node, side in path]
        columns[word] = columns[word] + torch.stack(chances).prod(0)
    return torch.stack(columns, 1)


@pytest.mark.parametrize("words", [2, 3, 60])
@pytest.mark.parametrize("shape", SHAPES)
@torch.no_grad()
def test_every_way_of_scoring_agrees(shape, words):
    layer, predicted = random_layer(shape, words), torch.randn(words, WIDTH)
    expected = obvious(layer, predicted).numpy()
    assert expected.sum(1) == pytest.approx(1)
    assert np.log(layer.distribution(predicted)) == pytest.approx(np.log(expected), abs=1e-4)
    scores = layer.log_probabilities(predicted, torch.arange(words)).numpy()
    assert scores == pytest.approx(np.log(expected.diagonal()), abs=1e-4)
    for k in (1, 10, 100):
        (top,), (probabilities,) = layer.top(predicted[:1], k)
        assert top.tolist() == largest(expected[0], k).tolist()
        assert probabilities == pytest.approx(expected[0, top], rel=1e-4)


@pytest.mark.gpu
@pytest.mark.parametrize("shape", ["huffman", "epsilon", "joined"])
def test_unpadded_paths_give_the_obvious_gradients(shape):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    layer = random_layer(shape, 30).to(device)
    predicted = torch.randn(50, WIDTH, device=device, requires_grad=True)
    targets = torch.randint(30, (50,), device=device)
    loss = layer.loss(predicted, targets)
    expected = -obvious(layer, predicted).gather(1, targets[:, None]).log().mean()
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    inputs = predicted, layer.nodes.weight
    gradients = torch.autograd.grad(loss, inputs), torch.autograd.grad(expected, inputs)
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_an_untrained_layer_is_the_unigram_model(shape):
    counts = np.append(zipf(30), 0)
    layer = TreeOutput.untrained(make_tree(shape, counts), counts, WIDTH)
    smoothed = (counts + 0.5) / (counts + 0.5).sum()
    assert layer.distribution(torch.randn(1, WIDTH))[0] == pytest.approx(smoothed, rel=1e-5)


@pytest.mark.parametrize("autograd", [False, True])
def test_a_hopeless_word_has_a_finite_score(autograd):
    layer = random_layer("joined", 30, spread=1000.0)
    with torch.set_grad_enabled(autograd):
        scores = layer.log_probabilities(torch.randn(30, WIDTH), torch.arange(30))
    assert scores.isfinite().all() and scores.min() < -1000
