"""Building a corpus: in one call, or a shard at a time and then gathered."""

from collections.abc import Iterator, Sequence
from itertools import groupby, repeat
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from nextword.data.corpus.gather import gather
from nextword.data.corpus.settings import Settings
from nextword.data.corpus.shards import write_shard
from nextword.data.sources.documents import SPLITS, Passage
from nextword.data.sources.formats import DUMP
from nextword.data.sources.inputs import InputFile, open_inputs
from nextword.data.wiki.tally import read_summary
from nextword.store.results import Draft, Result, building, open_result
from nextword.store.runtime import Runtime
from nextword.verbs.vocabularies import given_tokenizer, given_vocabulary

# The type that format 1 gives a shard's folder.
_SHARD = "part"


def build_corpus(
    inputs: Sequence[Path],
    out: Path,
    settings: Settings,
    runtime: Runtime,
    valid: Sequence[Path] = (),
    test: Sequence[Path] = (),
    vocab: Path | None = None,
) -> Result:
    """Build the corpus `out`. A split that is not given is taken from `inputs`."""
    vocabulary = given_vocabulary(vocab, settings)
    sources = [*inputs, *valid, *test, *([vocab] if vocab else [])]
    with (
        building(out, "corpus", "corpus", {}, sources) as draft,
        TemporaryDirectory(dir=draft.path) as scratch,
    ):
        shard = build_shard(inputs, Path(scratch, "shard"), settings, runtime, valid, test, vocab)
        gather([shard], draft, settings, runtime, vocabulary)
    return open_result(out)


def build_shard(
    inputs: Sequence[Path],
    out: Path,
    settings: Settings,
    runtime: Runtime,
    valid: Sequence[Path] = (),
    test: Sequence[Path] = (),
    vocab: Path | None = None,
) -> Result:
    """Tokenize files, folders and archives into the shard `out`. `vocab` lends its tokenizer."""
    recorded = {name: getattr(settings, name) for name in Settings.TEXT_FIELDS}
    sources = [*inputs, *valid, *test, *([vocab] if vocab else [])]
    with (
        building(out, _SHARD, _SHARD, recorded, sources) as draft,
        TemporaryDirectory(dir=draft.path) as scratch,
    ):
        files = open_inputs(inputs, valid, test, Path(scratch), settings.tokenized, runtime.threads)
        passages = _passages(files, draft, Path(scratch), settings.language, runtime)
        write_shard(passages, draft, settings, runtime, given_tokenizer(vocab))
    return open_result(out)


def gather_shards(
    shards: Sequence[Path],
    out: Path,
    settings: Settings,
    runtime: Runtime,
    vocab: Path | None = None,
) -> Result:
    """Join the results of `build_shard`, in order, into the corpus `out`."""
    vocabulary = given_vocabulary(vocab, settings)
    with building(out, "corpus", "corpus", {}, [*shards, *([vocab] if vocab else [])]) as draft:
        gather([open_result(path, _SHARD) for path in shards], draft, settings, runtime, vocabulary)
    return open_result(out)


def _passages(
    files: Iterator[InputFile], draft: Draft, scratch: Path, language: str | None, runtime: Runtime
) -> Iterator[tuple[Passage, int]]:
    """The text, with its split. A run of dumps is extracted to one file of their articles."""
    draft.details.update(summaries=[], given=[])
    for (dumps, split), run in groupby(files, lambda file: (file.format is DUMP, file.split)):
        draft.details["given"].append(split)
        if dumps:
            from nextword.data.wiki import extract

            parts = [file.path for file in run]
            articles = Path(mkdtemp(dir=scratch), "articles.jsonl")
            extract.extract(parts, articles, extract.Settings(language=language), runtime)
            run = open_inputs([articles], (), (), scratch, False, runtime.threads)
        for file in run:
            draft.details["summaries"] += filter(None, [read_summary(file.path)])
            yield from zip(file.passages, repeat(SPLITS.index(split)))
