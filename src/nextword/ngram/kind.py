"""The kind `ngram`."""

from nextword.data.corpus.stored import Corpus
from nextword.ngram.model import NgramModel, describe
from nextword.ngram.settings import Settings
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime


def train(data: Corpus, settings: Settings, job: Job) -> None:
    from nextword.ngram.estimate import estimate_tables

    text, words = data.split("train"), len(data.vocabulary)
    sizes = estimate_tables(text, words, settings, job.runtime, job.draft.path, quiet=False)
    describe(sizes, job.draft)


def load(result: Result, runtime: Runtime) -> NgramModel:
    return NgramModel.open(result, runtime)
