"""Trees of every shape, and a slow, obvious reading of one."""

import numpy as np

from nextword.neural.trees.counted import huffman_tree, random_tree
from nextword.neural.trees.learned import learned_tree
from nextword.neural.trees.settings import Settings
from nextword.neural.trees.tree import Tree, join

SHAPES = ["random", "huffman", "balanced", "adaptive", "epsilon", "joined"]


def make_tree(shape, counts):
    random = np.random.default_rng(0)
    # In two dimensions the Gaussians overlap, so epsilon does send words both ways.
    features = random.normal(size=(len(counts), 2)).astype(np.float32)
    if shape == "random":
        return Tree.of(random_tree(len(counts), random))
    if shape == "huffman":
        return Tree.of(huffman_tree(counts))
    settings = {
        "balanced": Settings(rule="balanced"),
        "adaptive": Settings(),
        "epsilon": Settings(epsilon=0.3),
        "joined": Settings(epsilon=0.1, copies=3),
    }[shape]
    copies = [learned_tree(features, counts, settings, random) for _ in range(settings.copies)]
    return Tree.of(join(copies))


def codes(tree, node=0, path=()):
    """Each leaf from left to right, as its word and its (node, side) pairs."""
    if node < 0:
        return [(~node, path)]
    return [
        leaf
        for side in (0, 1)
        for leaf in codes(tree, int(tree.children[node, side]), (*path, (node, side)))
    ]


def zipf(words):
    return 1000 // np.arange(1, words + 1)
