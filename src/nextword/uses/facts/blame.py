"""Which fact of each conflict is at fault: a greedy hitting set.

One wrong date of birth conflicts with a death, two parents and every sibling. It takes the blame
for them all, so that a person reads of it once.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.names import Indices
from nextword.uses.facts.constraints.breaches import Breaches

# The odds against each fact of a sure conflict that is not blamed for it.
_BYSTANDER = 0.05
# A further case of one check about one head mostly has the same cause as the first.
_REPEATED = 0.3


class Case(NamedTuple):
    odds: float
    breaches: Breaches
    row: int

    @property
    def suspects(self) -> list[int]:
        return [fact for fact in self.breaches.suspects[self.row].tolist() if fact >= 0]

    @property
    def facts(self) -> list[int]:
        """The suspects, and then the witnesses."""
        witnesses = self.breaches.witnesses
        others = [] if witnesses is None else witnesses[self.row].tolist()
        return [*dict.fromkeys(self.suspects + [fact for fact in others if fact >= 0])]


class Charge(NamedTuple):
    """The odds that a fact is wrong, and its cases, of which the first is the strongest."""

    odds: float
    cases: list[Case]
    is_blamed: bool


def distinct_cases(found: Sequence[Breaches], links: int) -> list[Case]:
    """Strongest first. Two values that conflict along several paths make one case."""
    cases = [Case(odds, own, row) for own in found for row, odds in enumerate(own.odds.tolist())]
    cases.sort(key=lambda case: -case.odds)
    once: dict[tuple[str | int, ...], Case] = {}
    for case in cases:
        suspects = sorted(case.suspects)
        values = [fact for fact in suspects if fact >= links]
        once.setdefault((*values,) if len(values) > 1 else (case.breaches.check, *suspects), case)
    return [*once.values()]


def blame(
    cases: list[Case],
    leaning: NDArray[np.float64],
    heads: Indices,
    right: Collection[int] = (),
    wrong: Collection[int] = (),
) -> dict[int, Charge]:
    """`leaning` weighs each fact's claim to the blame. A fact that is known to be `wrong` explains
    its cases, and one that is known to be `right` takes no blame."""
    of_fact = defaultdict(list)
    for number, case in enumerate(cases):
        if not any(fact in wrong for fact in case.facts):
            for fact in case.suspects:
                if fact not in right:
                    of_fact[fact].append(number)
    is_open, charges, told = [True] * len(cases), {}, set[tuple[str, int]]()

    def claim(fact: int) -> float:
        return float(leaning[fact] * sum(cases[n].odds for n in of_fact[fact] if is_open[n]))

    # Of two equal claims, that of a value comes first: it has the higher number.
    waiting = [(-claim(fact), -fact) for fact in of_fact]
    heapq.heapify(waiting)
    while waiting:
        stale, fact = heapq.heappop(waiting)
        fact = -fact
        if (now := claim(fact)) < -stale:
            heapq.heappush(waiting, (-now, -fact))
            continue
        shares = [
            cases[n].odds if is_open[n] else _BYSTANDER * cases[n].odds / (1 + cases[n].odds)
            for n in of_fact[fact]
        ]
        own = [cases[of_fact[fact][at]] for at in np.argsort(shares, kind="stable")[::-1]]
        # Cases overlap, so their odds are not simply added.
        odds = max(shares) * (1 + np.log(sum(shares) / max(shares)) / 2)
        if now > 0:
            cause = own[0].breaches.check, int(heads[fact])
            odds *= _REPEATED if cause in told else 1
            told.add(cause)
        charges[fact] = Charge(float(odds), own, now > 0)
        for number in of_fact[fact]:
            is_open[number] = False
    return charges
