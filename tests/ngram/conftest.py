import json

import pytest

from tests.corpora import write_corpus
from tests.ngram.slow import arpa_entries


@pytest.fixture
def shop(cli, tmp_path, monkeypatch):
    """Makes corpora and models by name, through the command line, in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    class Shop:
        def run(self, *arguments):
            return json.loads(cli(*arguments, "--json", "--threads", 1))

        def ngram(self, name, lines, valid=None, order=3, smoothing="kneser-ney", words=None):
            corpus = write_corpus(
                tmp_path / f"{name}-corpus", [lines], valid and [valid], None, words
            )
            settings = "--set", f"order={order}", "--set", f"smoothing={smoothing}"
            return self.run("train", "ngram", corpus, "-o", name, *settings)

        def entries(self, name):
            self.run("export", name, "-o", f"{name}.arpa")
            return arpa_entries(tmp_path / f"{name}.arpa")

        def perplexity(self, name, corpus):
            return self.run("evaluate", name, corpus, "--split", "valid")["perplexity"]

    return Shop()
