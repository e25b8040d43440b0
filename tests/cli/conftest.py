import pytest

from nextword.store.runtime import Runtime
from nextword.verbs.train import train


@pytest.fixture(scope="session")
def trigram(tiny_corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("cli") / "trigram"
    return train("ngram", tiny_corpus, out, {"order": 3}, Runtime(threads=1)).path
