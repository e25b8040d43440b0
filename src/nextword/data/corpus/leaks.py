"""Held-out text that a model has trained on: it is measured, then left out or refused."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.hashes import Hashes, hash_sentences
from nextword.data.corpus.sketch import (
    Sketch,
    inherit_sketches,
    known_phrases,
    save_phrases,
    save_sketch,
    shingles_of,
    sketches,
)
from nextword.data.corpus.stored import Corpus
from nextword.data.text.word_table import LINE_END
from nextword.store.results import Draft, Result, damaged

if TYPE_CHECKING:
    from nextword.data.text.block import Block
    from nextword.data.text.tokenizer import Tokenizer

logger = logging.getLogger(__name__)

# Shares of a split's tokens. Texts on one subject share a few stock phrases, and that is no leak.
_CHANCE = 0.02
# Past this, what is left is mostly the edits to text that the model has seen.
_MOST_LEFT_OUT = 0.5
# A sample tells how much was seen but not which sentences, so more than this can only be refused.
_MOST_KEPT_IN = 0.1
# Fewer sentences or phrases than this in a sample may be chance.
_FEWEST_SAMPLED = 3
_TOKENS_AT_ONCE = 1 << 23
_TOO_GOOD = "%s, so its scores are too good."


@dataclass(frozen=True)
class Unseen:
    """A corpus whose split is fit to score some models, and what it took to make it so."""

    corpus: Corpus
    # The share of the split's tokens in sentences that they trained on. None if that is unknown.
    overlap: float | None = None
    left_out: int = 0


def unseen(corpus: Corpus, split: str, models: Sequence[Result]) -> Unseen:
    """Check a split against `models`. One that was not dealt out for this use is only measured."""
    result, known = corpus.result, sketches(models)
    if not known or not len(text := corpus.split(split)):
        return Unseen(corpus)
    spelled = f"{split}-shingles.npy" in result.files
    shingles = (
        result.array(f"{split}-shingles") if spelled else shingles_of(text.ids, corpus.vocabulary)
    )
    lengths = np.diff(Tokens.lines(text.ids).documents)
    if shingles.shape != (len(lengths), 2):
        raise damaged(result.path, f"its {split} split has been changed")
    overlap = _overlap(list(known.values()), shingles, lengths)[0]
    # Its own training text was taken out of a split when the corpus was built.
    others = [sketch for name, sketch in known.items() if name != result.details.get("sketch")]
    share, seen = _overlap(others, shingles, lengths)
    models = [model for model in models if sketches([model])]
    dealt = spelled and split not in result.details["given"]
    kept, left_out = np.repeat(~seen, lengths), int(lengths[seen].sum())
    kept_in = share - left_out / len(text) if np.count_nonzero(seen) >= _FEWEST_SAMPLED else 0
    skip = result.details["sketch"] if dealt else None
    rest = corpus.only(split, kept)
    if copied := _copied(rest.words(split), models, skip) * float(kept.mean()):
        kept_in = max(kept_in, copied)
        share = left_out / len(text) + kept_in
        overlap = max(overlap, share)
    finding = _finding(overlap, f"the {split} split of '{result.path}'", models)
    if not dealt or share <= _CHANCE:
        if overlap > _CHANCE:
            logger.warning(_TOO_GOOD, finding)
        return Unseen(corpus, overlap)

    own = all(model.details.get("sketch") == result.details["sketch"] for model in models)
    if not own and (left_out / len(text) > _MOST_LEFT_OUT or kept_in > _MOST_KEPT_IN):
        raise NextwordError(
            f"{finding}, so its scores would be too good. Use text that is new to the model or, "
            f"to use this all the same, give it to `nextword corpus` as --{split}."
        )
    if seen.all() or not seen.any():
        logger.warning(_TOO_GOOD, finding)
        return Unseen(corpus, overlap)
    logger.warning("%s: %d of its %d tokens are left out.", finding, left_out, len(text))
    return Unseen(rest, overlap, left_out)


def learn_from(corpus: Corpus, parents: Sequence[Result], draft: Draft, trains: bool) -> Corpus:
    """`corpus`, fit to tune a model that is built on `parents`. `draft` records what it has seen.

    A mixture never reads the training split, so it is not one that `trains`.
    """
    checked = unseen(corpus, "valid", parents)
    inherit_sketches(parents, draft)
    if trains:
        sketch_training(corpus, draft)
    draft.details["sketch"] = corpus.result.details.get("sketch")
    if checked.overlap is not None:
        draft.details |= {"valid_overlap": checked.overlap, "valid_left_out": checked.left_out}
    return checked.corpus


def sketch_training(corpus: Corpus, draft: Draft) -> None:
    """Give `draft` the corpus's phrases, and its sketch or, if it has none, one of its ids."""
    text = corpus.split("train")
    inherit_sketches([corpus.result], draft)
    chunks = (shingles_of(block.ids, corpus.vocabulary) for block in text.blocks(_TOKENS_AT_ONCE))
    name = corpus.result.details.get("sketch") or save_sketch(
        chunks, int(corpus.counts[END]), draft
    )
    save_phrases(text, corpus.vocabulary, name, draft)


def lines_overlap(model: Result, lines: bytes, tokenizer: "Tokenizer", name: str) -> float | None:
    """The share of some sentences that `model` trained on. The user chose them, so all are kept."""
    from nextword.data.text.block import Block, read_block  # training needs no tokenizer

    if not (known := sketches([model])):
        return None
    numbers, table = read_block(lines, tokenizer)
    ends = np.flatnonzero(numbers == LINE_END) + 1
    shingles = hash_sentences(numbers, table.keys, ends)[1]
    overlap = _overlap(list(known.values()), shingles, np.diff(ends, prepend=0))[0]
    overlap = max(overlap, _copied(Block(numbers, table.lines), [model]))
    if overlap > _CHANCE:
        logger.warning(_TOO_GOOD, _finding(overlap, name, [model]))
    return overlap


def _finding(overlap: float, text: str, models: Sequence[Result]) -> str:
    who = " or ".join(f"'{model.path}'" for model in models)
    return f"{overlap:.0%} of {text} is training text of {who}"


def _copied(text: "Block", models: Sequence[Result], skip: str | None = None) -> float:
    """The share of a text's phrases that `models` have learnt, or 0 if that may be chance."""
    from nextword.data.text.block import Translator

    shares = [0.0]
    for model in models:
        found = known_phrases(model, Translator(model.vocabulary).ids(text)[0], skip)
        shares += [float(held.mean()) for held in found if held.sum() >= _FEWEST_SAMPLED]
    return max(shares) if max(shares) > _CHANCE else 0.0


def _overlap(
    known: Sequence[Sketch], shingles: Hashes, lengths: NDArray[np.int64]
) -> tuple[float, NDArray[np.bool_]]:
    """The share of the tokens that the sketched texts hold, and the sentences known to be there."""
    shares, seen = [], np.zeros(len(lengths), bool)
    for sketch in known:
        sampled, held = sketch.samples(shingles).any(axis=1), sketch.holds(shingles).any(axis=1)
        shares.append(int(lengths[held].sum()) / max(int(lengths[sampled].sum()), 1))
        seen |= held
    return float(max([lengths[seen].sum() / lengths.sum(), *shares])), seen
