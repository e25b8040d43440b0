"""From a recogniser's frames to a transcript, with any language model.

The search through the frames uses an n-gram model. If the model is a network or a mixture, that
search leaves a lattice, and the model itself then chooses among the lattice's texts.
"""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel
from nextword.base.parallel import map_in_threads
from nextword.base.vocabulary import UNKNOWN
from nextword.metrics.word_errors import unit_spans
from nextword.uses.speech.ctc.beam import Margins
from nextword.uses.speech.ctc.first_pass import FirstPass
from nextword.uses.speech.ctc.frames import checked, probabilities
from nextword.uses.speech.ctc.lattice import Lattice, Path
from nextword.uses.speech.ctc.lexicon import Lexicon
from nextword.uses.speech.weights import Weights

# The usual beam; one with room for unfinished hotwords; one for a lattice of many texts.
BEAM, HOTWORD_BEAM, LATTICE_BEAM, WIDEST_BEAM = 24, 64, 128, 100_000
# In the second search: a text's lag behind the best, in nats, and the tokens that stay unsettled.
_LAG, _DELAY = 5.0, 8
# Its beam is so many times narrower than the first.
_NARROWING = 16


class Word(NamedTuple):
    """It was heard in frames `start` to `stop - 1`."""

    text: str
    start: int
    stop: int


@dataclass(frozen=True, repr=False)
class Transcript:
    """What was heard in one utterance."""

    _path: Path
    _lexicon: Lexicon
    # The next best transcripts, if any were asked for.
    alternatives: Sequence["Transcript"] = ()

    def __repr__(self) -> str:
        return f"<transcript {self.text!r}>"

    def __str__(self) -> str:
        return self.text

    @property
    def text(self) -> str:
        return self._written.strip()

    @property
    def score(self) -> float:
        """The recogniser's log-probability, plus the weighted `features` and hotwords' bonuses."""
        return self._path.score

    @property
    def words(self) -> list[Word]:
        """In a script without spaces, each character stands alone."""
        text, frames = self._written, self._path.frames
        return [Word(text[a:b], frames[a], frames[b - 1] + 1) for a, b in unit_spans(text)]

    @property
    def features(self) -> tuple[float, int, int]:
        """What the weights multiply: ln P(text), its words, and minus its unknown words."""
        ids, spellings = self._path.ids, self._lexicon.spellings
        words = len(ids) - 1
        if self._lexicon.has_units:
            words = sum(spellings[token].endswith(" ") for token in ids)
        return self._path.log_probability, words, -ids.count(UNKNOWN)

    @cached_property
    def _written(self) -> str:
        """A model of two cases lends them to labels of one."""
        alphabet, path = self._lexicon.alphabet, self._path
        if alphabet.model_case != "mixed" or alphabet.label_case == "mixed":
            return path.text
        characters = list(path.text)
        for token, end in zip(path.ids, path.ends, strict=True):
            word = self._lexicon.spellings[token].strip()
            characters[end - len(word) : end] = word
        return "".join(characters)


@dataclass(frozen=True)
class Decoder:
    """`second` is the model, unless that is the n-gram model of `lexicon`."""

    lexicon: Lexicon
    second: LanguageModel | None
    weights: Weights
    beam: int

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= WIDEST_BEAM:
            raise NextwordError(f"The beam holds from 1 to {WIDEST_BEAM:,} hypotheses.")

    def decode(self, frames: Any, nbest: int = 1, where: str = "The array") -> Transcript:
        stream = Stream(self, nbest, where)
        stream.feed(frames)
        return stream.finish()

    def decode_all(
        self, utterances: Iterable[tuple[str, Any]], nbest: int, threads: int
    ) -> Iterator[Transcript]:
        """Each utterance is its name for errors, and its frames."""
        with self.on_one_thread():
            yield from map_in_threads(lambda u: self.decode(u[1], nbest, u[0]), utterances, threads)

    @contextmanager
    def on_one_thread(self) -> Iterator[None]:
        """A network then adds up in one order, however many utterances run at once.

        PyTorch keeps a number of threads for each caller, and gives a new caller the latest.
        """
        if not (torch := self.second and sys.modules.get("torch")):
            yield
            return
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


class Stream:
    """One utterance. However its frames are cut into chunks, the transcript is the same."""

    def __init__(self, decoder: Decoder, nbest: int = 1, where: str = "The array") -> None:
        if nbest < 1:
            raise NextwordError("`nbest` is a number of transcripts, from 1 up.")
        self._decoder, self._nbest, self._where = decoder, nbest, where
        # A wider beam also looks further down.
        self._margin = margin = 6 + 1.25 * math.log(decoder.beam)
        lattice = margin if decoder.second or nbest > 1 else 0.0
        margins = Margins(margin, 5 + 0.6 * math.log(decoder.beam), lattice)
        self._search = FirstPass(decoder.lexicon.tables, decoder.weights, decoder.beam, margins)
        self._final: Transcript | None = None

    def feed(self, chunk: Any) -> None:
        """Take the next frames: (frames, labels)."""
        if self._final:
            raise NextwordError("This utterance is finished: start another stream.")
        labels = self._decoder.lexicon.labels
        frames = checked(chunk, labels, self._where)
        for block in probabilities(frames, labels.blank, self._where, self._search.frames):
            self._search.feed(block)

    def so_far(self) -> Transcript:
        """What the n-gram search would give if the utterance ended here."""
        return self._final or self._transcript(self._search.copy().finish().best())

    def finish(self) -> Transcript:
        if not self._final:
            lattice = self._search.finish()
            with self._decoder.on_one_thread():
                best, *others = map(self._transcript, self._paths(lattice))
            distinct = {other.text: other for other in reversed(others) if other.text != best.text}
            ranked = sorted(distinct.values(), key=lambda other: -other.score)
            self._final = replace(best, alternatives=ranked[: self._nbest - 1])
        return self._final

    def _paths(self, lattice: Lattice) -> list[Path]:
        """Best first."""
        model, weight = self._decoder.second, self._decoder.weights.lm_weight
        width = max(self._decoder.beam // _NARROWING, 4)
        paths = (
            lattice.search(width, _LAG, model, weight, _DELAY)[:1] if model else [lattice.best()]
        )
        if self._nbest > 1:
            paths += lattice.search(self._nbest, self._margin, model, weight)
        return sorted(paths, key=lambda path: -round(path.score, 3))

    def _transcript(self, path: Path) -> Transcript:
        return Transcript(path, self._decoder.lexicon)
