"""The tree that `hlbl` learns for itself when it is given none."""

from dataclasses import replace

import numpy as np

from nextword.base.progress import progress
from nextword.data.corpus.stored import Corpus
from nextword.neural.hlbl.learner import TreeLearner
from nextword.neural.layers.logbilinear import LogBilinear
from nextword.neural.layers.tree_softmax import TreeOutput
from nextword.neural.learner import Schedule
from nextword.neural.network import Network
from nextword.neural.trees.counted import huffman_tree
from nextword.neural.trees.learned import learned_tree
from nextword.neural.trees.mean_predictions import mean_predictions
from nextword.neural.trees.settings import Settings
from nextword.neural.trees.tree import Tree

_MOST_TOKENS = 50_000_000


def own_tree(data: Corpus, encoder: LogBilinear, schedule: Schedule) -> Tree:
    """The paper's loop in brief: train `encoder` under Huffman's tree, and learn a tree from it.

    This takes the fused step on the CPU, whatever the job's device. So every process of a job,
    and a run that resumes, comes to the very same tree.
    """
    output = TreeOutput.untrained(Tree.of(huffman_tree(data.counts)), data.counts, encoder.width)
    learner = TreeLearner(Network(encoder, output), data, schedule)
    steps = min(learner.plan.steps, _MOST_TOKENS // (learner.updates * learner.size) + 1)
    learner.plan = replace(learner.plan, steps=steps)
    with progress("learning a tree", steps, " steps") as bar:
        for step in range(steps):
            learner.fused_step(step, learner.rate(step))
            bar.update()
    random = np.random.default_rng(schedule.seed)
    features = mean_predictions(encoder, data, random)
    return Tree.of(learned_tree(features, data.counts, Settings(), random))
