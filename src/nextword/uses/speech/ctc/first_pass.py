"""The search of one utterance, whose frames may come a few at a time."""

import numpy as np

from nextword.ngram.trie import within_tables
from nextword.uses.speech.ctc.beam import Frames, Margins, open_beam, search
from nextword.uses.speech.ctc.history import EVENT, NOTHING, keep_reachable
from nextword.uses.speech.ctc.hypotheses import ANSWER, COUNTS, HYPOTHESIS, MOST_FORMS, Workspace
from nextword.uses.speech.ctc.lattice import Lattice
from nextword.uses.speech.ctc.lexicon import Tables
from nextword.uses.speech.weights import Weights

# A frame tries so many labels at most, and holds so many candidates for each place in the beam.
_MOST_LABELS, _CANDIDATES = 64, 8
_ANSWERS, _FIRST_EVENTS = 1 << 9, 1 << 12


class FirstPass:
    def __init__(self, tables: Tables, weights: Weights, beam: int, margins: Margins) -> None:
        self._tables, self._weights, self._margins = tables, weights, margins
        room = _CANDIDATES * beam + _MOST_LABELS
        longest = int(np.diff(tables.labels).max())
        self._work = Workspace(
            counts=np.zeros(1, COUNTS),
            beam=np.zeros(beam, HYPOTHESIS),
            candidates=np.empty(room, HYPOTHESIS),
            slots=np.zeros(2 << room.bit_length(), np.int64),
            ranking=np.empty(beam),
            labels=np.empty(_MOST_LABELS, np.int64),
            stack=np.empty(6 * MOST_FORMS * (longest + 1), HYPOTHESIS),
            answers=np.zeros(_ANSWERS, ANSWER),
            events=np.empty(_FIRST_EVENTS, EVENT),
        )
        self._work.events[NOTHING] = 0
        self._stopped_at = -1
        open_beam(tables, self._work)

    @property
    def frames(self) -> int:
        return int(self._work.counts["frame"][0])

    @within_tables()
    def feed(self, frames: Frames) -> None:
        fixed = self._tables, self._weights, self._margins
        while len(frames := frames[search(*fixed, self._work, frames) :]):
            kept, events = len(self._tidy()), self._work.events
            self._work.slots[:] = 0
            # Tidying then costs a constant for each event, and any one frame fits in the end.
            if 2 * kept > len(events) or self._stopped_at == self.frames:
                self._work = self._work._replace(events=np.append(events, np.zeros_like(events)))
            self._stopped_at = self.frames

    def finish(self) -> Lattice:
        """The texts that end here. The search cannot go on afterwards."""
        closing, joining = np.eye(
            2, len(self._tables.labels) - 1, len(self._tables.labels) - 3, np.float32
        )
        # Each text first gathers its own alignments. Then all have one future, and merge.
        self.feed(closing[None])
        self._work.beam["prefix"] = 0
        self.feed(joining[None])
        losses = self._tidy()
        events = self._work.events[: len(losses)]
        return Lattice(events, losses, float(self._work.counts["scale"][0]))

    def copy(self) -> "FirstPass":
        self._tidy()
        twin = FirstPass.__new__(FirstPass)
        vars(twin).update(vars(self), _work=Workspace._make(array.copy() for array in self._work))
        return twin

    def _tidy(self) -> Frames:
        work, counts = self._work, self._work.counts[0]
        events, beam = work.events[: counts["events"]], work.beam[: counts["hypotheses"]]
        losses = keep_reachable(events, beam, self._margins.lattice)
        counts["events"] = len(losses)
        return losses
