"""From a recogniser's frames to a transcript, with any language model.

The search through the frames uses an n-gram model. If the model is a network or a mixture, that
search leaves a lattice, and the model itself then chooses among the lattice's texts.
"""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import batched
from typing import Any, NamedTuple

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel
from nextword.base.parallel import map_in_threads
from nextword.base.vocabulary import UNKNOWN
from nextword.metrics.word_errors import unit_spans
from nextword.uses.speech.ctc.beam import Margins
from nextword.uses.speech.ctc.first_pass import FirstPass
from nextword.uses.speech.ctc.frames import checked, probabilities
from nextword.uses.speech.ctc.lattice import Lattice, Path, run_together
from nextword.uses.speech.ctc.lexicon import Lexicon
from nextword.uses.speech.weights import Weights

# The usual beam; one with room for unfinished hotwords; one for a lattice of many texts.
BEAM, HOTWORD_BEAM, LATTICE_BEAM, WIDEST_BEAM = 24, 64, 128, 100_000
# In the second search: a text's lag behind the best, in nats, and the tokens that stay unsettled.
_LAG, _DELAY = 5.0, 8
# Its beam is so many times narrower than the first.
_NARROWING = 16
# So many utterances share each step of a network, whatever the number of threads.
_GROUP = 12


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

    def decode(self, frames: Any, nbest: int = 1) -> Transcript:
        return self._decode_group([("The array", frames)], nbest)[0]

    def decode_all(
        self, utterances: Iterable[tuple[str, Any]], nbest: int, threads: int
    ) -> Iterator[Transcript]:
        """Each utterance is its name for errors, and its frames."""
        groups = batched(utterances, _GROUP if self.second else 1)
        with self._on_one_thread():
            for group in map_in_threads(partial(self._decode_group, nbest=nbest), groups, threads):
                yield from group

    def choose(self, lattices: Sequence[Lattice], nbest: int) -> list[Transcript]:
        """The best text of each lattice, with its alternatives."""
        model, weight, width = self.second, self.weights.lm_weight, max(self.beam // _NARROWING, 4)
        with self._on_one_thread():
            if model:
                searches = [lattice.search(width, _LAG, weight, _DELAY) for lattice in lattices]
                found = [paths[:1] for paths in run_together(searches, model)]
            else:
                found = [[lattice.best()] for lattice in lattices]
            if nbest > 1:
                searches = [lattice.search(nbest, self.margin, weight) for lattice in lattices]
                found = [a + b for a, b in zip(found, run_together(searches, model), strict=True)]
        return [self._ranked(paths, nbest) for paths in found]

    @property
    def margin(self) -> float:
        """How far a text may lag, in nats. A wider beam also looks further down."""
        return 6 + 1.25 * math.log(self.beam)

    def _decode_group(self, utterances: Sequence[tuple[str, Any]], nbest: int) -> list[Transcript]:
        lattices = []
        for where, frames in utterances:
            stream = Stream(self, nbest, where)
            stream.feed(frames)
            lattices.append(stream._search.finish())
        return self.choose(lattices, nbest)

    def _ranked(self, paths: list[Path], nbest: int) -> Transcript:
        distinct: dict[str, Transcript] = {}
        for path in sorted(paths, key=lambda path: -round(path.score, 3)):
            transcript = Transcript(path, self.lexicon)
            distinct.setdefault(transcript.text, transcript)
        best, *others = distinct.values()
        return replace(best, alternatives=others[: nbest - 1])

    @contextmanager
    def _on_one_thread(self) -> Iterator[None]:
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
        lattice = decoder.margin if decoder.second or nbest > 1 else 0.0
        margins = Margins(decoder.margin, 5 + 0.6 * math.log(decoder.beam), lattice)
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
        return self._final or Transcript(self._search.copy().finish().best(), self._decoder.lexicon)

    def finish(self) -> Transcript:
        if not self._final:
            (self._final,) = self._decoder.choose([self._search.finish()], self._nbest)
        return self._final
