import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nextword.data.corpus.layout import TEST, TRAIN, Layout, Shards
from nextword.data.corpus.repeats import _components, in_training
from nextword.data.corpus.settings import Settings
from nextword.store.runtime import Runtime
from nextword.verbs.corpus import build_shard


@pytest.mark.parametrize("pairs", [0, 100, 400])
def test_components_are_those_of_scipy(pairs):
    ends = np.random.default_rng(pairs).integers(300, size=(2, pairs))
    _, labels = connected_components(coo_array((np.ones(pairs), ends), (300, 300)), False)
    assert (_components(ends, 300) == np.unique(labels, return_index=True)[1][labels]).all()


def test_sentences_in_training_are_those_that_sets_of_words_find(write, tmp_path, monkeypatch):
    monkeypatch.setattr("nextword.data.corpus.layout._SENTENCES_AT_ONCE", 64)
    random = np.random.default_rng(0)
    sentences = [" ".join(random.choice(list("ab"), random.integers(1, 14))) for _ in range(400)]
    files = [write(f"{at}", "\n".join(sentences[at : at + 200])) for at in (0, 200)]
    settings = Settings(tokenized=True)
    shards = Shards(
        [build_shard([f], f.with_suffix(".shard"), settings, Runtime(1)) for f in files]
    )
    edges, splits = np.arange(401), random.choice([TRAIN, TEST], 400).astype(np.int8)
    layout = Layout(shards, edges, shards.tokens_before(edges), splits, edges[:-1])

    training = [text for text, split in zip(sentences, splits, strict=True) if split == TRAIN]
    openings, closings = {text[:15] for text in training}, {text[-15:] for text in training}
    test = [sentences[number] for number in layout.sentences(TEST)]
    alike = [text[:15] in openings or text[-15:] in closings for text in test]
    assert in_training(layout, "shingles", layout.sentences(TEST)).tolist() == alike
    equal = [text in training for text in test]
    assert in_training(layout, "hashes", layout.sentences(TEST)).tolist() == equal
    assert 0 < sum(equal) < sum(alike) < len(test)
