"""gensim's skip-gram (Mikolov et al. 2013) on our corpus: a baseline for word vectors."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.progress import progress
from nextword.base.settings import BaseSettings, Count, Positive, Seed
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.corpus.stored import Corpus
from nextword.store.arrays import checked_array
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime

_BLOCK = 1 << 20


class Settings(BaseSettings):
    # Features of a word.
    dim: Count = 100
    # The most words on each side that a word predicts.
    context: Count = 5
    # Passes over the text.
    max_epochs: Count = 5
    # The rate at the first step. It falls linearly.
    learning_rate: Positive = 0.025
    # gensim's threads race for the weights, so a rerun gives the same bytes only with one.
    workers: Count = 1
    # Chooses the first weights and the samples.
    seed: Seed = 0


@dataclass(frozen=True)
class SkipGram:
    vocabulary: Vocabulary
    vectors: NDArray[np.float32]

    def word_vectors(self) -> NDArray[np.float32]:
        return self.vectors


def train(data: Corpus, settings: Settings, job: Job) -> None:
    try:
        from gensim.models import Word2Vec
        from gensim.models.callbacks import CallbackAny2Vec
    except (ImportError, RuntimeError):  # the latter, where its compiled parts do not load
        raise NextwordError(
            "`skipgram` is trained by gensim, which cannot be imported. "
            "It needs Python 3.13: install with `make PYTHON=python3.13`, or train `window`."
        ) from None

    words, counts = data.vocabulary.words, data.counts
    seen = END + 1 + np.flatnonzero(counts[END + 1 :])
    model = Word2Vec(
        sg=1,
        vector_size=settings.dim,
        window=settings.context,
        alpha=settings.learning_rate,
        min_count=1,
        workers=min(settings.workers, job.runtime.threads),
        seed=settings.seed,
    )
    model.build_vocab_from_freq({words[i]: int(counts[i]) for i in seen})
    with (
        tempfile.TemporaryDirectory(dir=job.draft.path) as folder,
        progress("skipgram", settings.max_epochs, " epochs") as bar,
    ):
        path = Path(folder, "train.txt")
        write_sentences(data.split("train").ids, data.vocabulary, path)
        watcher = CallbackAny2Vec()
        watcher.on_epoch_end = lambda _: bar.update()
        model.train(
            corpus_file=str(path),
            total_words=int(counts[UNKNOWN] + counts[seen].sum()),
            epochs=settings.max_epochs,
            callbacks=[watcher],
        )
    vectors = np.zeros((len(words), settings.dim), np.float32)
    vectors[seen] = model.wv[[words[i] for i in seen]]
    if not np.abs(vectors).max() < 1e4:
        raise NextwordError("Training diverged: lower `learning_rate`.")
    job.draft.save_array("vectors", vectors)
    job.draft.details["parameters"] = vectors.size


def load(result: Result, runtime: Runtime) -> SkipGram:
    shape = len(result.vocabulary), result.settings["dim"]
    return SkipGram(result.vocabulary, checked_array(result, "vectors", np.float32, *shape))


def write_sentences(ids: Ids, vocabulary: Vocabulary, path: Path) -> None:
    """A sentence a line, as gensim's `corpus_file` wants it."""
    spellings = np.array([f"{word} ".encode() for word in vocabulary.words], object)
    spellings[END] = b"\n"
    with path.open("wb") as file:
        for start in range(0, len(ids), _BLOCK):
            file.write(b"".join(spellings[ids[start : start + _BLOCK]]))
