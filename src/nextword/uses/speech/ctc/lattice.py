"""The best texts in a finished search's lattice, under its n-gram model or under another model.

This second search goes a token at a time. It knows from the first how well each text can end, so
a narrow beam is enough, and a network is asked only about texts that may win (Xu et al. 2018).
"""

import math
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.models import LanguageModel
from nextword.base.vocabulary import END
from nextword.uses.speech.ctc.history import MERGE, NOTHING, Records, best_text

# Events, each with the loss at which it is reached.
Places = dict[int, float]


class Token(NamedTuple):
    """`log_probability` is the model's, and `spelling` what an unknown word pays besides."""

    id: int
    text: str
    frames: list[int]
    log_probability: float
    spelling: float


class Path(NamedTuple):
    """Character c of `text` came in `frames[c]`. Token `ids[t]` ends before character `ends[t]`."""

    score: float
    text: str
    frames: Sequence[int]
    ids: Sequence[int]
    ends: Sequence[int]
    log_probability: float


# It asks about the next token of each of its texts, as (row, token), and is sent their scores.
Search = Generator[list[tuple[int, int]], list[float] | None, list[Path]]


def run_together(searches: Sequence[Search], model: LanguageModel | None) -> list[list[Path]]:
    """Each step of a network reads all of its weights, so searches step as one batch."""
    results: list[list[Path]] = [[] for _ in searches]
    state = model and model.start(len(searches))
    # For each search that goes on: its first row in the state, and its texts' latest scores.
    going: dict[int, tuple[int, list[float] | None]] = {n: (n, None) for n in range(len(searches))}
    while going:
        asked: list[Any] = []
        spans = {}
        for number, (first, scores) in going.items():
            try:
                own = [(first + row, token) for row, token in searches[number].send(scores)]
            except StopIteration as stop:
                results[number] = stop.value
            else:
                spans[number] = slice(len(asked), len(asked) + len(own))
                asked += own
        answers = None
        if model and state and asked:
            rows, tokens = np.array(asked).T
            logs, state = model.advance(state[rows], tokens.astype(np.int32))
            answers = logs.tolist()
        going = {n: (span.start, answers and answers[span]) for n, span in spans.items()}
    return results


@dataclass(slots=True, eq=False)
class _Text:
    """`gain` is what the second model has added to its score, and `row` its place in the state."""

    before: "_Text | None"
    token: Token | None
    row: int
    gain: float
    places: Places = field(default_factory=dict)
    loss: float = math.inf

    def outlook(self) -> float:
        return self.gain - self.loss

    def lineage(self) -> Iterator["_Text"]:
        text: _Text | None = self
        while text:
            yield text
            text = text.before

    def ancestor(self, steps: int) -> "_Text":
        text = self
        for _ in range(steps):
            text = text.before or text
        return text


class Lattice:
    """`losses` has the least loss of a text through each event. The best text scores `score`."""

    def __init__(self, events: Records, losses: NDArray[np.float32], score: float) -> None:
        self._records, self._losses, self._score = events, losses.tolist(), score
        self._tokens: dict[int, Token] = {}

    @cached_property
    def _events(self) -> list[tuple[Any, ...]]:
        return list(self._records.tolist())

    def best(self) -> Path:
        characters, frames, ids, ends, log_probability = best_text(self._records)
        text = characters.tobytes().decode("utf-32-le")
        return Path(
            self._score, text, frames.tolist(), ids.tolist(), ends.tolist(), log_probability
        )

    def search(
        self, width: int, margin: float, weight: float = 0.0, delay: int | None = None
    ) -> Search:
        """Up to `width` texts, best first. With a `delay`, a token is settled after so many more.

        Without one, a long utterance's beam fills with texts that differ only far back.
        """
        followers, finished = self._followers(), []
        beam = [_Text(None, None, 0, 0.0, {NOTHING: 0.0})]
        while grown := [new for text in beam for new in self._grow(text, followers)]:
            beam = nlargest(width, grown, key=_Text.outlook)
            floor, settled = beam[0].outlook() - margin, delay and beam[0].ancestor(delay)
            beam = [text for text in beam if text.outlook() > floor]
            if delay:
                beam = [text for text in beam if text.ancestor(delay) is settled]
            scores = yield [(text.row, text.token.id) for text in beam if text.token]
            for row, (text, score) in enumerate(zip(beam, scores or (), strict=False)):
                assert text.token
                text.gain += weight * (score - text.token.log_probability)
                text.row, text.token = row, text.token._replace(log_probability=score)
            finished += [text for text in beam if text.token and text.token.id == END]
        return [self._path(text) for text in nlargest(width, finished, key=_Text.outlook)]

    def _path(self, last: _Text) -> Path:
        tokens = [text.token for text in last.lineage() if text.token][::-1]
        return Path(
            self._score + last.outlook(),
            "".join(token.text for token in tokens),
            [frame for token in tokens for frame in token.frames],
            [token.id for token in tokens],
            list(accumulate(len(token.text) for token in tokens)),
            sum(token.log_probability + token.spelling for token in tokens),
        )

    def _grow(self, text: _Text, followers: dict[int, Places]) -> list[_Text]:
        """A text stands once for all the ways in which the lattice has it."""
        grown: dict[tuple[int, str], _Text] = {}
        for place, so_far in text.places.items():
            for number, more in followers[place].items():
                token, loss = self._token(number), so_far + more
                if not (new := grown.get(token[:2])):
                    new = grown[token[:2]] = _Text(text, token, text.row, text.gain)
                new.places[number] = min(loss, new.places.get(number, loss))
                if loss + self._losses[number] < new.loss:
                    new.token, new.loss = token, loss + self._losses[number]
        text.places = {}
        return list(grown.values())

    def _followers(self) -> dict[int, Places]:
        """The tokens that may come after each event."""
        followers: dict[int, Places] = defaultdict(dict)
        for number in range(len(self._events) - 1, NOTHING, -1):
            before, other, token, *_, loss = self._events[number]
            if token >= 0:
                followers[before][number] = 0.0
            elif token == MERGE:
                later = followers.pop(number, {})
                for earlier, more in ((followers[before], 0.0), (followers[other], loss)):
                    for follower, so_far in later.items():
                        earlier[follower] = min(so_far + more, earlier.get(follower, math.inf))
        return followers

    def _token(self, number: int) -> Token:
        if number not in self._tokens:
            _, letter, token, _, _, log_probability, spelling, _ = self._events[number]
            text, frames = "", []
            while letter != NOTHING:
                letter, _, _, character, frame, *_ = self._events[letter]
                text = chr(character) + text
                frames.append(frame)
            self._tokens[number] = Token(token, text, frames[::-1], log_probability, spelling)
        return self._tokens[number]
