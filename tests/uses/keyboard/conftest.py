import random

import pytest

import nextword

STEMS = ["walk", "talk", "work", "word", "wander", "want", "mark", "mend", "café", "ходи", "хова"]
ENDINGS = ["", "", "s", "ed", "ing", "er", "ти"]
PROSE = """\
She couldn't come to the well-known town. We met John in London on Monday.
They drive an automatic car to the garden. The semi was late, and the doctor didn't wait.
I saw the hen in the garden. The hen saw the U.S. flag. We receive the letters in London.
"""


def inflected(seed, lines):
    """Sentences with many forms of a few stems, and a few words and characters that are rare."""
    rng = random.Random(seed)

    def word():
        rare = rng.choice("qxz☃ї") * (rng.random() < 0.01)
        return rng.choice(STEMS[: rng.randint(1, len(STEMS))]) + rng.choice(ENDINGS) + rare

    sentences = ([word() for _ in range(rng.randint(3, 7))] for _ in range(lines))
    return "".join(f"{' '.join(words).capitalize()}, {rng.randint(1, 3)}.\n" for words in sentences)


@pytest.fixture(scope="package")
def trained(tmp_path_factory):
    """An n-gram model and its corpus, of one of two texts. Other keywords are the corpus's."""
    folder, made = tmp_path_factory.mktemp("keyboard"), {}
    (folder / "prose").write_text(PROSE * 3)
    (folder / "inflected").write_text(inflected(0, 120))
    (folder / "test").write_text(inflected(1, 12) + "Marks☂ talkї wandering.\n")

    def train(text, **settings):
        out = folder / repr((text, settings))
        if out not in made:
            given = {"test": folder / "test", "held_out": 0, "threads": 1}
            corpus = nextword.build_corpus(folder / text, out / "corpus", **given, **settings)
            made[out] = nextword.train("ngram", corpus, out / "model", order=3, threads=1), corpus
        return made[out]

    return train
