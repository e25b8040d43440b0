import pytest

import nextword
from tests.corpora import story


@pytest.fixture(scope="session")
def model_of(tmp_path_factory):
    """Builds a trigram model of some lines of raw text."""

    def build(lines, threads=1, **settings):
        folder = tmp_path_factory.mktemp("speech")
        (folder / "text.txt").write_text("\n".join(lines) + "\n")
        settings = {"style": "speech", "language": "en", "held_out": 0} | settings
        nextword.build_corpus(folder / "text.txt", folder / "corpus", threads=1, **settings)
        nextword.train("ngram", folder / "corpus", folder / "model", order=3, threads=1)
        return nextword.load(folder / "model", threads=threads)

    return build


@pytest.fixture(scope="session")
def lines():
    return [line for lines in story(0, 40) for line in lines if "<unk>" not in line]


@pytest.fixture(scope="session")
def model(model_of, lines):
    return model_of(lines)
