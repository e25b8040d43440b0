"""Building a corpus: in one call, or a shard at a time and then gathered."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, repeat
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from nextword.data.corpus.gather import gather
from nextword.data.corpus.settings import Settings
from nextword.data.corpus.shards import write_shard
from nextword.data.sources.documents import SPLITS, Passage, TextOptions
from nextword.data.sources.formats import ARTICLES, DUMP
from nextword.data.sources.inputs import InputFile, open_files
from nextword.data.wiki.dump import whole_dump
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
    vocab: Sequence[Path] = (),
) -> Result:
    """Build the corpus `out`. A split that is not given is taken from `inputs`."""
    vocabulary = given_vocabulary(vocab, settings)
    sources = [*inputs, *valid, *test, *vocab]
    with (
        building(out, "corpus", "corpus", {}, sources) as draft,
        TemporaryDirectory(dir=draft.path) as scratch,
    ):
        shard = build_shard(inputs, Path(scratch, "shard"), settings, runtime, valid, test, vocab)
        gather([shard], draft, settings, runtime, vocabulary)
    return open_result(out, checked=0)


def build_shard(
    inputs: Sequence[Path],
    out: Path,
    settings: Settings,
    runtime: Runtime,
    valid: Sequence[Path] = (),
    test: Sequence[Path] = (),
    vocab: Sequence[Path] = (),
) -> Result:
    """Tokenize files, folders and archives into the shard `out`. `vocab` lends its tokenizer."""
    recorded = {name: getattr(settings, name) for name in Settings.TEXT_FIELDS}
    sources = [*inputs, *valid, *test, *vocab]
    with (
        building(out, _SHARD, _SHARD, recorded, sources) as draft,
        TemporaryDirectory(dir=draft.path) as scratch,
    ):
        passages = _passages((inputs, valid, test), draft, Path(scratch), settings, runtime)
        write_shard(passages, draft, settings, runtime, given_tokenizer(vocab, settings))
    return open_result(out, checked=0)


def gather_shards(
    shards: Sequence[Path],
    out: Path,
    settings: Settings,
    runtime: Runtime,
    vocab: Sequence[Path] = (),
) -> Result:
    """Join the results of `build_shard`, in order, into the corpus `out`."""
    vocabulary = given_vocabulary(vocab, settings)
    with building(out, "corpus", "corpus", {}, [*shards, *vocab]) as draft:
        gather([open_result(path, _SHARD) for path in shards], draft, settings, runtime, vocabulary)
    return open_result(out, checked=0)


def _passages(
    named: Sequence[Sequence[Path]],
    draft: Draft,
    scratch: Path,
    settings: Settings,
    runtime: Runtime,
) -> Iterator[tuple[Passage, int]]:
    """The text of the paths `named` for each split, with the number of its input.

    An input is a path, or the parts of one dump, which are extracted to one file of articles.
    """
    options = TextOptions(settings.tokenized, settings.encoding, settings.language, runtime.threads)

    def files(path: Path, given: str) -> Iterator[tuple[tuple[object, bool, str], InputFile]]:
        for file in open_files(path, given, scratch, options):
            dump = file.format is DUMP
            yield ((dump and whole_dump(path)) or path, dump, file.split), file

    draft.details.update(summaries=[], given=[])
    listed = (files(path, split) for split, own in zip(SPLITS, named, strict=True) for path in own)
    inputs = groupby(chain.from_iterable(listed), itemgetter(0))
    for number, ((_, dumps, split), keyed) in enumerate(inputs):
        draft.details["given"].append(split)
        run = (file for _, file in keyed)
        if dumps:
            from nextword.data.wiki import extract

            parts = [file.path for file in run]
            articles = Path(mkdtemp(dir=scratch), "articles.jsonl")
            extract.extract(parts, articles, extract.Settings(language=settings.language), runtime)
            run = (file for _, file in files(articles, split))
        for file in run:
            if file.format is ARTICLES:
                draft.details["summaries"] += filter(None, [read_summary(file.path)])
            yield from zip(file.passages, repeat(number))
