import numpy as np
import pytest
import torch

from nextword.base.tokens import Tokens
from nextword.data.corpus.stored import Corpus
from nextword.neural.hlbl.scoring import CompiledHlbl
from nextword.neural.layers.logbilinear import LogBilinear
from nextword.neural.layers.tree_softmax import TreeOutput
from nextword.neural.network import Network, NeuralModel
from tests.neural.trees.shapes import make_tree


@pytest.mark.parametrize(("shape", "context"), [("huffman", 1), ("adaptive", 16), ("joined", 3)])
def test_the_kernels_give_what_the_module_gives(tiny_corpus, shape, context):
    data = Corpus.open(tiny_corpus)
    torch.manual_seed(0)
    output = TreeOutput.untrained(make_tree(shape, data.counts), data.counts, 8)
    network = Network(LogBilinear(len(data.counts), 8, context, diagonal=True), output)
    for parameter in network.requires_grad_(False).parameters():
        parameter.normal_(std=0.5)
    compiled = CompiledHlbl(network, data.vocabulary, threads=2)
    plain = NeuralModel(network, data.vocabulary, torch.device("cpu"))
    ids = data.split("train").ids
    for text in (data.split("train"), Tokens.lines(np.tile(ids, 2)), Tokens.lines(ids[:0])):
        expected = plain.log_probabilities(text)
        np.testing.assert_allclose(compiled.log_probabilities(text), expected, atol=1e-4)
    for length in (0, 1, 2, 3, 40):
        expected = plain.next_distribution(ids[:length])
        np.testing.assert_allclose(compiled.next_distribution(ids[:length]), expected, rtol=1e-4)
        assert compiled.top(ids[:length], 5)[0].tolist() == np.argsort(-expected)[:5].tolist()
