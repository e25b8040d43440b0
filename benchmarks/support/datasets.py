"""The data that several benchmarks use. It is built once, in the scratch folder."""

import bz2
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal
from xml.sax.saxutils import escape

import numpy as np

from benchmarks.support.harness import public_data, scratch
from nextword.base.tokens import Ids
from nextword.data.corpus.settings import Settings
from nextword.data.corpus.stored import Corpus
from nextword.data.sources.files import open_bytes
from nextword.data.text.word_table import WordTable
from nextword.store.replace import replacing_file
from nextword.store.runtime import Runtime
from nextword.verbs.corpus import build_corpus


def wikitext_2() -> Path:
    """WikiText-2 in its own splits, with an end mark for blank lines too."""
    settings = Settings(tokenized=True, keep_blank_lines=True)
    return _corpus("wt2", public_data() / "text/wikitext-2", settings)


def brown() -> Path:
    """The Brown corpus, split as near as may be to Bengio et al. (2003)."""
    return _corpus("brown", public_data() / "text/brown", Settings(tokenized=True))


def novels() -> Path:
    """17 English novels in speech style."""
    return _corpus("novels-speech", public_data() / "text/novels.tar.xz", Settings(style="speech"))


def calls_in_words_of_novels() -> Path:
    """100,000 words of earnings calls, with the vocabulary of `novels`."""
    out, source = scratch() / "calls-novels", public_data() / "text/earnings-calls.txt.xz"
    if not out.exists():
        build_corpus([source], out, Settings(style="speech"), Runtime(), vocab=[novels()])
    return out


def earnings_calls() -> Path:
    """The earnings calls, with the words of `english_speech` and all of their own."""
    out, source = scratch() / "calls-speech", public_data() / "text/earnings-calls.txt.xz"
    if not out.exists():
        build_corpus([source], out, Settings(add_words=True), Runtime(), vocab=[english_speech()])
    return out


def english_articles() -> Path:
    """16.3M words of English Wikipedia, as WikiExtractor wrote them."""
    path = scratch() / "enwiki-2018-extracted.txt"
    if not path.exists():
        with (
            open_bytes(public_data() / "text" / f"{path.name}.bz2") as source,
            replacing_file(path) as new,
            new.open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
    return path


def english_speech() -> Path:
    """The articles in speech style, with a vocabulary of 50,000."""
    return _english("en16-speech", Settings(style="speech", max_vocab=50_000))


def english_written() -> Path:
    """The articles in written style, with a vocabulary of 100,000."""
    return _english("en16-100k", Settings(max_vocab=100_000))


def english_sample() -> Path:
    """541 articles of a dump, with default settings."""
    return _corpus("en-sample", public_data() / "wikipedia/en-sample.xml.bz2", Settings())


def in_units(text: str, units: Literal["words", "subwords"]) -> Path:
    """The Ukrainian sample (`uk`) or the `novels`, in written style."""
    source = {"uk": "wikipedia/uk-sample.xml.bz2", "novels": "text/novels.tar.xz"}[text]
    return _corpus(f"{text}-{units}", public_data() / source, Settings(units=units))


def english_speech_text() -> Path:
    """The training split of `english_speech`. <unk> is written UNK, since lmplz refuses it."""
    return _as_text(english_speech(), "train", "en16-speech.txt")


def english_tokens(split: str = "train") -> Path:
    """19M tokens in written style, with every word kept, or a small held-out split of them."""
    corpus = _english("en19", Settings(min_count=1, max_held_out=100_000))
    return _as_text(corpus, split, "en19.txt" if split == "train" else f"en19.{split}.txt")


def growing_tokens(copies: int) -> Path:
    """`english_tokens` several times over, with new words and so new n-grams in each copy.

    The 2,000 commonest words are shared. Each copy shuffles the rest among words of a like rank,
    and respells the rarest half, so the vocabulary grows faster than a real one does.
    """
    path = scratch() / f"en19x{copies}.txt"
    if not path.exists():
        english_tokens()
        corpus = Corpus.open(scratch() / "en19")
        words, size = corpus.vocabulary.words, len(corpus.vocabulary)
        with replacing_file(path) as new, new.open("wb") as file:
            for copy in range(copies):
                ranks = np.arange(size) + np.random.default_rng(copy).uniform(0, 50, size)
                order = np.append(np.arange(2000), 2000 + np.argsort(ranks[2000:]))
                spelt = [words[i] if i < size // 2 else f"{words[i]}~{copy}" for i in order]
                table = WordTable.of("\n".join([*spelt, ""]).encode())
                file.write(_spell(corpus.split("train").ids, table))
    return path


def growing_dump(parts: int) -> list[Path]:
    """`growing_tokens` as the parts of a dump, one for each copy, with a reference a paragraph."""
    paths = [scratch() / f"growing-{parts}" / f"part-{n}.xml.bz2" for n in range(parts)]
    if not paths[-1].exists():
        with english_tokens().open("rb") as file:
            sentences = sum(1 for _ in file)
        with growing_tokens(parts).open() as file:
            for copy, path in enumerate(paths):
                # Raw text would be cut at the mark that sets a copy's own words apart.
                lines = [s.replace(f"~{copy}", "xq" + "z" * copy) for s in islice(file, sentences)]
                with replacing_file(path) as new, bz2.open(new, "wt", 1) as part:
                    part.writelines(_pages(lines, first_id=copy * sentences))
    return paths


def _pages(sentences: list[str], first_id: int) -> Iterator[str]:
    yield '<mediawiki xml:lang="en">'
    for start in range(0, len(sentences), 100):
        number = first_id + start
        source = f"url=https://example.org/{number}|title=A source|publisher=Its publisher"
        cited = f"<ref>{{{{cite web|{source}|date=1 January 2020}}}}</ref>\n\n"
        paragraphs = (sentences[at : at + 4] for at in range(start, start + 100, 4))
        text = cited.join("".join(lines).replace("\n", " ") for lines in paragraphs)
        yield (
            f"<page><title>Page {number}</title><ns>0</ns><id>{number}</id>"
            f"<revision><text>{escape(text)}</text></revision></page>\n"
        )
    yield "</mediawiki>"


def generated_triples(path: Path, triples: int, entities: int) -> None:
    """Entities fall into groups of 50, and each of 100 relations leads from a group to another."""
    random, groups = np.random.default_rng(0), entities // 50
    heads, relations = random.integers(entities, size=triples), random.integers(100, size=triples)
    places = (50 * random.random(triples) ** 2).astype(int)
    tails = (heads // 50 + 37 * (1 + relations)) % groups * 50 + places
    with path.open("w") as file:
        rows = zip(heads.tolist(), relations.tolist(), tails.tolist(), strict=True)
        file.writelines(f"e{head}\tr{relation}\te{tail}\n" for head, relation, tail in rows)


def _english(name: str, settings: Settings) -> Path:
    return _corpus(name, english_articles(), settings)


def _corpus(name: str, source: Path, settings: Settings) -> Path:
    if not (scratch() / name).exists():
        build_corpus([source], scratch() / name, settings, Runtime())
    return scratch() / name


def _as_text(folder: Path, split: str, name: str) -> Path:
    if not (scratch() / name).exists():
        corpus = Corpus.open(folder)
        text = _spell(corpus.split(split).ids, WordTable.of(corpus.vocabulary.lines))
        with replacing_file(scratch() / name) as new:
            new.write_bytes(text.replace(b"<unk>", b"UNK"))
    return scratch() / name


def _spell(ids: Ids, words: WordTable) -> bytes:
    """Tokenized text, a sentence a line."""
    return words.select(ids.astype(np.int64) + 1).replace(b"\n", b" ").replace(b" </s> ", b"\n")
