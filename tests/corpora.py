"""Small made-up corpora. A split is a list of documents, and a document a list of sentences."""

import random
from collections import Counter

import numpy as np

from nextword.base.vocabulary import END_WORD, Vocabulary
from nextword.store.results import building

ANIMALS = ["cat", "dog", "fox", "hen", "owl", "goat", "mouse", "horse", "frog", "crow"]
VERBS = ["saw", "chased", "heard", "followed", "met", "fed", "liked", "found"]
PLACES = ["garden", "yard", "field", "barn", "wood", "lane", "mill", "pond"]
DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
LOOKS = ["old", "young", "grey", "brown", "small", "large", "quiet", "hungry"]


def story(seed, documents, sentences=20):
    """Sentences of a small grammar. Each document keeps to three animals, so memory helps."""
    rng = random.Random(seed)

    def sentence(cast):
        words = ["the", rng.choice(LOOKS), rng.choice(cast), rng.choice(VERBS)]
        words += ["a", rng.choice(cast) if rng.random() > 0.05 else "<unk>"]
        words += ["in", "the", rng.choice(PLACES)] * (rng.random() < 0.6)
        words += ["on", rng.choice(DAYS)] * (rng.random() < 0.5)
        return " ".join(words)

    casts = [rng.sample(ANIMALS, 3) for _ in range(documents)]
    return [[sentence(cast) for _ in range(sentences)] for cast in casts]


def write_corpus(out, train, valid=None, test=None, words=None):
    """A corpus folder of white-space tokens. Missing splits repeat the training text."""
    counted = Counter(word for document in train for line in document for word in line.split())
    vocabulary = Vocabulary.of(words or sorted(counted, key=lambda word: (-counted[word], word)))
    with building(out, "corpus", "corpus", {}) as draft:
        draft.save_vocabulary(vocabulary)
        draft.details["tokenizer"] = {"tokenized": True}
        for name, split in {"train": train, "valid": valid or train, "test": test or train}.items():
            documents = [
                vocabulary.encode(word for line in lines for word in [*line.split(), END_WORD])
                for lines in split
            ]
            ids = np.concatenate(documents)
            draft.save_array(name, ids)
            draft.save_array(f"{name}-documents", np.cumsum([0, *map(len, documents)]))
            if name == "train":
                draft.save_array("counts", np.bincount(ids, minlength=len(vocabulary)))
    return out
