"""Learning subwords from counted words, by byte-pair encoding (Sennrich et al. 2016).

SentencePiece does the work. A vocabulary of characters is one with no merges.
"""

import io
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.text.marks import START_WORD
from nextword.data.text.units import BYTES, WORD_END, vocabulary_of

# The two marks, the bytes, and the end of a word.
_FIXED = BYTES.stop + 1
# By default, so many merges for the square root of the training text's words.
_MERGES, _MOST_MERGES = 5, 32_000
# Characters leave the rest of a given number of subwords to merges.
_CHARACTERS_SHARE = 0.8
# SentencePiece skips a word of over 4,192 bytes.
_LONGEST = 1000


def learn_units(
    kind: Literal["subwords", "characters"],
    words: Sequence[str],
    counts: NDArray[np.int64],
    size: int | None,
    min_count: int,
) -> Vocabulary:
    """`size` subwords, or at most so many characters. Those under `min_count` are left to bytes."""
    from sentencepiece import SentencePieceTrainer

    if size and size <= _FIXED:
        raise NextwordError(
            f"--max-vocab {size} leaves no room for {kind}, since {_FIXED} units are marks and "
            "the bytes that spell rare characters: raise it, or leave it out."
        )
    share = _CHARACTERS_SHARE if kind == "subwords" else 1
    characters, common = _characters(words, counts, min_count)
    kept = min(common, math.ceil((size - _FIXED) * share)) if size else common
    merges = min(round(_MERGES * math.sqrt(counts.sum())), _MOST_MERGES)
    rare = dict.fromkeys([*characters[kept:], ord(WORD_END)])
    spelt = zip("\n".join(words).translate(rare).split("\n"), counts.tolist(), strict=False)
    rows = [
        f"{word[-_LONGEST:]}\t{count}" for word, count in spelt if word and START_WORD not in word
    ]
    if not rows:
        raise NextwordError(f"The training text is too short to learn {kind} from: add text.")
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(rows),
        input_format="tsv",
        model_writer=model,
        model_type="bpe" if kind == "subwords" else "char",
        vocab_size=size or _FIXED + kept + merges,
        hard_vocab_limit=False,
        character_coverage=1.0,
        byte_fallback=True,
        treat_whitespace_as_suffix=True,
        # The tokenizer has made the words already.
        normalization_rule_name="identity",
        split_by_unicode_script=False,
        unk_id=UNKNOWN,
        eos_id=END,
        bos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    vocabulary = vocabulary_of(model.getvalue())
    if kind == "subwords" and size and len(vocabulary) < size:
        raise NextwordError(
            f"The training text is too short for {size:,} subwords, and gives only "
            f"{len(vocabulary):,}: lower --max-vocab, leave it out, or add text."
        )
    return vocabulary


def _characters(
    words: Sequence[str], counts: NDArray[np.int64], min_count: int
) -> tuple[list[int], int]:
    """The code points of `words`, commonest first, and how many occur `min_count` times."""
    points = np.frombuffer("".join(words).encode("utf-32-le"), "<u4")
    totals = np.bincount(points, np.repeat(counts, list(map(len, words))))
    used = np.flatnonzero(totals)
    ordered = used[np.argsort(-totals[used], kind="stable")]
    return ordered.tolist(), int(np.count_nonzero(totals >= min_count))
