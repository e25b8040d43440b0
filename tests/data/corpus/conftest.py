import itertools
import json
from pathlib import Path

import pytest

from nextword.data.corpus.settings import Settings
from nextword.data.corpus.stored import Corpus
from nextword.store.runtime import Runtime
from nextword.verbs.corpus import build_corpus


@pytest.fixture
def write(tmp_path):
    """Saves text, bytes, or a list of articles as JSON Lines, and gives the path."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps({"text": text}) + "\n" for text in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def build(tmp_path):
    """Builds a corpus in a new folder. Other keywords are its settings."""
    numbers = itertools.count()

    def run(*inputs, valid=(), test=(), vocab=(), threads=1, memory=2**30, **settings):
        out, runtime = tmp_path / f"corpus-{next(numbers)}", Runtime(threads, memory=memory)
        vocab = [vocab] if isinstance(vocab, Path) else vocab
        return Corpus(build_corpus(inputs, out, Settings(**settings), runtime, valid, test, vocab))

    return run


@pytest.fixture
def small_blocks(monkeypatch):
    """A few lines then make many blocks."""

    def shrink(size):
        monkeypatch.setattr("nextword.data.sources.readers.BLOCK_BYTES", size)
        monkeypatch.setattr("nextword.data.corpus.shards.BLOCK_BYTES", size)

    return shrink
