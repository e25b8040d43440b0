import math

import numpy as np
import pytest

from nextword.neural.trees.branch import small_branch
from nextword.neural.trees.counted import huffman_tree, random_tree
from nextword.neural.trees.tree import Tree
from tests.neural.trees.shapes import SHAPES, codes, make_tree, zipf


@pytest.mark.parametrize("words", [2, 3, 5, 200])
@pytest.mark.parametrize("shape", SHAPES)
def test_paths_are_those_of_a_recursive_walk(shape, words):
    counts = zipf(words)
    tree = make_tree(shape, counts)
    leaves, paths = codes(tree), tree.paths
    assert {word for word, _ in leaves} == set(range(words)) and tree.words == words
    assert tree.single == (len(leaves) == words)
    for leaf, (word, path) in enumerate(leaves):
        turns = paths.turns[paths.leaf_starts[leaf] : paths.leaf_starts[leaf + 1]]
        assert [divmod(turn, 2) for turn in turns] == list(path)
        assert leaf in paths.leaves[paths.word_starts[word] : paths.word_starts[word + 1]]
    below = {}
    for leaf, (_, path) in enumerate(leaves):
        for node, _ in path:
            below.setdefault(node, []).append(leaf)
    assert all(list(range(*paths.below[node])) == below[node] for node in range(tree.nodes))
    length = sum(counts[word] * len(path) for word, path in leaves) / counts.sum()
    assert tree.mean_code_length(counts) == pytest.approx(length)


def test_huffman_gives_the_textbook_code():
    counts = np.array([45, 13, 12, 16, 9, 5])  # Cormen et al., Introduction to Algorithms
    lengths = {word: len(path) for word, path in codes(Tree.of(huffman_tree(counts)))}
    assert [lengths[word] for word in range(6)] == [1, 3, 3, 3, 4, 4]


def test_unseen_words_do_not_make_a_chain():
    counts = np.array([5, 5] + [0] * 4096)
    assert len(Tree.of(huffman_tree(counts)).levels) == 14


def test_a_random_tree_is_balanced_and_follows_its_seed():
    first, again, other = (random_tree(100, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert {len(path) for _, path in codes(Tree.of(first))} == {6, math.ceil(math.log2(100))}


def test_a_branch_is_a_small_subtree():
    assert small_branch(Tree.of(((0, 2), 1)), zipf(3), "abc") == [["a", "c"], "b"]
    counts = zipf(500)
    text = str(small_branch(make_tree("huffman", counts), counts, ["w"] * 500))
    assert 8 <= text.count("w") <= 24
