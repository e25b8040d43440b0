"""Values that are out of order or out of range: a death before the birth, a mother of four.

A value is an interval, and is given the benefit of the doubt: the end that fits best is tested.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.names import Indices
from nextword.uses.facts.catalogue import Catalogue, listed, share
from nextword.uses.facts.constraints.breaches import ERROR_RATE, Breaches, odds_of_error, runs
from nextword.uses.facts.constraints.comparisons import LEAST_CASES, Comparisons, comparisons

Floats = NDArray[np.float64]

# An order may be broken in this share of its cases.
_MOST_BROKEN = 0.1
# A tail is fitted between these quantiles, which a few errors cannot move.
_EDGE, _INSIDE = 0.03, 0.1
# It falls off with this power of the distance, which is slower than most real tails do.
_POWER = 8
# A value is out of range where the fitted tail has fallen by this much.
_FAR = 5.0
# Pairs have a range only if their differences spread less than this share of what chance gives.
_RELATED = 0.6
# What an exception is worth as evidence. True ones are commoner along a longer path, and in a tail
# that no order bounds: a life may be very long, but a parent cannot be very young.
_BY_STEPS, _UNBOUNDED = (1.0, 1.0, 0.03), 0.05


class _Tail(NamedTuple):
    """The low tail of a distribution, as a generalised Pareto (Pickands 1975)."""

    edge: float
    scale: float

    @classmethod
    def of(cls, sample: Floats, grain: float) -> "_Tail":
        """`grain` is the precision of the values."""
        edge, inside, low, high = np.quantile(sample, [_EDGE, _INSIDE, 0.25, 0.75])
        scale = (inside - edge) / np.log(_INSIDE / _EDGE)
        return cls(edge, max(scale, (high - low) / 8, grain, 1e-9))

    def fall(self, points: Floats) -> Floats:
        """How many times rarer it is to lie beyond each point than beyond the edge."""
        depth = np.clip((self.edge - points) / self.scale, 0, 1e6)
        return (1 + depth / _POWER) ** _POWER


def odd_values(facts: Catalogue, passed: Indices) -> Iterator[Breaches]:
    """`passed` gains, for each fact, the comparisons that it agrees with."""
    values = facts.values
    for rows in runs(values.links * (values.scales.max(initial=0) + 1) + values.scales):
        yield from _lone(facts, rows[np.isfinite(values.high[rows] - values.low[rows])])
    for pairs in comparisons(facts):
        yield from _paired(facts, pairs, passed)


def _range_odds(fall: Floats) -> Floats:
    """Many cases that lie far out are a sort of their own, as the long-lived are among Elves."""
    most = 5 * odds_of_error((fall > _FAR).sum(), len(fall))
    odds = 10 * ERROR_RATE * fall
    # The last term keeps the farthest first.
    return np.where(fall > _FAR, odds * most / (odds + most) * (1 + np.log(fall) / 20), 0)


def _squashed(numbers: Floats, unit: float) -> Floats:
    """A scale on which the high tail of a size or a duration is about as short as its low one."""
    return np.arcsinh(numbers / max(unit, 1e-9))


def _lone(facts: Catalogue, rows: Indices) -> Iterator[Breaches]:
    values = facts.values
    if len(rows) < 2 * LEAST_CASES:
        return
    low, high = values.low[rows], values.high[rows]
    middle, dated = (low + high) / 2, values.dated[values.links[rows[0]]]
    if np.ptp(np.quantile(middle, [_INSIDE, 1 - _INSIDE])) == 0:
        return
    if not dated:
        unit = np.quantile(abs(middle[middle != 0]), _EDGE)
        low, middle, high = (_squashed(numbers, unit) for numbers in (low, middle, high))
    fall = np.maximum(_Tail.of(middle, 0).fall(high), _Tail.of(-middle, 0).fall(-low))
    fall = np.maximum(fall / 10, 1)
    if (far := fall > _FAR).any():
        usual = rows[~far][np.argsort(middle[~far], kind="stable")]
        ends = f"from {values.texts[usual[0]]} to {values.texts[usual[-1]]}"
        reason = partial(
            _lone_reason, facts, rows[far], f"{ends} in {share(len(usual), len(rows))}"
        )
        yield Breaches(
            "out of range",
            facts.links + rows[far, None],
            _UNBOUNDED * _range_odds(fall)[far],
            reason,
        )


def _paired(facts: Catalogue, pairs: Comparisons, passed: Indices) -> Iterator[Breaches]:
    values = facts.values
    first, second, links = pairs
    least, most = values.low[second] - values.high[first], values.high[second] - values.low[first]
    if (most < 0).sum() > (least > 0).sum():
        first, second, least, most = second, first, -most, -least
    pairs, closed = Comparisons(first, second, links), np.isfinite(most - least)
    # One value that takes part in every pair makes one case, and not many.
    variety = min(len(np.unique(values.heads[end[closed]])) for end in (first, second))
    if variety < LEAST_CASES // 2:
        return
    gaps, grain = (least[closed] + most[closed]) / 2, np.median((most - least)[closed]) / 2
    tail, dated = _Tail.of(gaps, grain), values.dated[values.links[first[0]]]
    strangers = np.random.default_rng(0).permutation(values.low[second[closed]])
    by_chance = strangers - values.low[first[closed]]
    related = _spread(gaps) < _RELATED * _spread(by_chance)

    broken, cases = _for_all(facts, pairs, most < 0), int(((most < 0) | (least > 0)).sum())
    is_order = cases >= LEAST_CASES and broken.sum() <= _MOST_BROKEN * cases
    # That an area is less than a population says nothing of any one town.
    is_order &= dated or np.mean(by_chance < 0) > max(4 * broken.mean(), _MOST_BROKEN)
    weight = _BY_STEPS[int((links[0] >= 0).sum())] * min(3 * variety / len(gaps), 1)
    suspects = np.c_[facts.links + second, facts.links + first, links]
    broken &= is_order
    if broken.any():
        # A near miss, such as a child born just after its father died, is often true.
        size = -most[broken] / (-most[broken] + tail.scale / 4)
        # An order that is often broken is only a tendency, whose tail reaches past zero.
        rarity = odds_of_error(broken.sum(), cases)
        odds = weight * 3 * rarity * min(1.4 * rarity, 1) ** 3 * size
        odds *= 1 + np.minimum(np.log(tail.fall(most[broken])), 3)
        kept = share(cases - int(broken.sum()), cases)
        rule = f"the second is {'later' if dated else 'larger'} in {kept}"
        reason = partial(_pair_reason, facts, pairs, np.flatnonzero(broken), rule, None)
        yield Breaches("out of order", suspects[broken], odds, reason)

    far = np.zeros(len(first), bool)
    if related and len(gaps) >= 2 * LEAST_CASES:
        unit = max(np.quantile(abs(gaps), 0.25), grain) if is_order else np.inf
        bend = partial(_squashed, unit=unit) if is_order else np.positive
        high = _Tail.of(-bend(gaps), float(bend(np.asarray(grain)))).fall(-bend(least))
        fall = np.maximum(tail.fall(most), high)
        odds = weight * _range_odds(fall) * np.where(is_order & (fall > high), 1, _UNBOUNDED)
        if (far := _for_all(facts, pairs, odds > 0) & ~broken).any():
            usual = gaps[~(far | broken)[closed]]
            kept = share(len(usual), len(gaps))
            rule = f"it is from {_number(usual.min())} to {_number(usual.max())} in {kept}"
            nearest = np.where(high > tail.fall(most), least, most)
            shown = np.where(closed, np.where(closed, least, 0) / 2 + most / 2, nearest)
            reason = partial(_pair_reason, facts, pairs, np.flatnonzero(far), rule, shown[far])
            yield Breaches("out of range", suspects[far], odds[far], reason)
    if related:
        np.add.at(passed, suspects[~(far | broken), :2], 1)


def _for_all(facts: Catalogue, pairs: Comparisons, odd: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Of an entity's several values, such as weddings, only one need fit another entity's."""
    if pairs.links[0, 0] < 0 or not odd.any():
        return odd
    heads = facts.values.heads
    ends = heads[pairs.first] * facts.entities + heads[pairs.second]
    return odd & ~np.isin(ends, ends[~odd])


def _spread(numbers: Floats) -> float:
    return float(np.ptp(np.quantile(numbers, [0.25, 0.75])))


def _number(number: float) -> str:
    text = f"{number:,.0f}" if abs(number) >= 10 else f"{number:.2g}"
    return text.replace("-", "−")


def _lone_reason(facts: Catalogue, rows: Indices, rule: str, row: int) -> str:
    _, relation, text = facts.values.spell(int(rows[row]), facts.names)
    return f"{text} is far from the others: “{relation}” is {rule}."


def _pair_reason(
    facts: Catalogue, pairs: Comparisons, rows: Indices, rule: str, gaps: Floats | None, row: int
) -> str:
    first, second, links = (column[rows[row]].tolist() for column in pairs)
    one, other = (facts.spell(facts.links + value) for value in (first, second))
    said = f"{one[0]} has “{one[1]}” {one[2]} and "
    if path := listed(facts.quote(link) for link in links if link >= 0):
        said += f"{other[0]} has “{other[1]}” {other[2]}, where {path}"
    else:
        said += f"“{other[1]}” {other[2]}"
    if gaps is None:
        return f"{said}; {rule}."
    unit = " years" if facts.values.dated[facts.values.links[first]] else ""
    return f"{said}. From the first to the second is {_number(gaps[row])}{unit}; {rule}."
