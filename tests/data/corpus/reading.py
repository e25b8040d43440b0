"""Made-up articles, and corpora read back as text."""

import random

from nextword.data.sources.documents import SPLITS


def articles(count, sentences=3):
    """Distinct articles, the same for any `count`, whose sentences are tokens already."""

    def article(rng):
        def sentence():
            return " ".join(f"w{int(rng.paretovariate(0.4))}" for _ in range(rng.randint(4, 9)))

        return "\n".join(sentence() for _ in range(sentences))

    return [article(random.Random(index)) for index in range(count)]


def documents(corpus, split):
    """The text of each document, a sentence a line."""
    words = corpus.vocabulary.words
    texts = (" ".join(words[i] for i in block.ids) for block in corpus.split(split).blocks(1))
    return ["\n".join(map(str.strip, text.split("</s>")[:-1])) for text in texts]


def all_documents(corpus):
    return {split: documents(corpus, split) for split in SPLITS}


def contents(corpus):
    return {path.name: path.read_bytes() for path in corpus.result.path.iterdir()}
