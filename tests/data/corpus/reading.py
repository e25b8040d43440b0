"""Made-up articles, and corpora read back as text."""

import random

from nextword.data.sources.documents import SPLITS


def articles(count, sentences=3, words=(4, 9), first=0, skew=0.4):
    """Distinct articles, the same for any `count`, whose sentences are tokens already."""

    def article(rng):
        def sentence():
            return " ".join(f"w{int(rng.paretovariate(skew))}" for _ in range(rng.randint(*words)))

        return "\n".join(sentence() for _ in range(sentences))

    return [article(random.Random(index)) for index in range(first, first + count)]


def prose(count, sentences=3, first=0):
    """Articles whose sentences are too long to be alike by chance."""
    return articles(count, sentences, (12, 24), first, 0.2)


def edited(text, share, seed):
    """A draft of `text`: it has a title, and `share` of its words are others."""
    rng = random.Random(seed)
    lines = ([w if rng.random() > share else "x" for w in s.split()] for s in text.split("\n"))
    return "\n".join([f"draft {seed}", *map(" ".join, lines)])


def documents(corpus, split):
    """The text of each document, a sentence a line."""
    words = corpus.vocabulary.words
    texts = (" ".join(words[i] for i in block.ids) for block in corpus.split(split).blocks(1))
    return ["\n".join(map(str.strip, text.split("</s>")[:-1])) for text in texts]


def all_documents(corpus):
    return {split: documents(corpus, split) for split in SPLITS}


def contents(corpus):
    return {path.name: path.read_bytes() for path in corpus.result.path.iterdir()}
