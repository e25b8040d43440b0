"""Two names that look like one entity: they are spelt alike, and their facts agree.

As in record linkage (Fellegi and Sunter 1969), each agreement raises the odds. How much a kind of
likeness means is learnt from the database, by how often names so alike are surely two entities.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations

import numpy as np
import regex
from rapidfuzz.distance import OSA

from nextword.data.graph.names import Triples
from nextword.uses.facts.catalogue import Catalogue
from nextword.uses.facts.constraints.answers import limits
from nextword.uses.facts.constraints.breaches import Breaches

Pair = tuple[int, int]
# An entity's answers to each relation: entities, or rows of values.
Profile = dict[int, set[int]]

# Each kind of likeness, with the odds that it gives alone and the agreements that it needs.
_LIKENESS = {
    "differ only in case, accents or punctuation": (0.2, 0),
    "differ by one letter": (0.02, 0),
    "differ only in what is in brackets": (0.02, 2),
    "are a short and a long form": (0.01, 2),
}
# Two spellings of a name that is only ever a tail, such as a colour, do little harm.
_MERE_WORD = 0.1
_SHORTEST = 5
# So many entities with one spelling or one trait are a crowd, and are not compared.
_CROWD = 12
# A name of this many facts is established, so that a rare one beside it looks like a slip.
_ESTABLISHED = 5
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_BRACKET = re.compile(r"\s*[(（][^()（）]*[)）]$")
_NUMBER = re.compile(r"\d+")


def twins(facts: Catalogue) -> Iterator[Breaches]:
    records = _Records(facts)
    words = [_words(name) for name in facts.names.entities]
    seen = set[Pair]()
    for likeness, found in zip(_LIKENESS, _look_alikes(facts, words), strict=True):
        pairs = sorted(set(found) - seen)
        seen.update(pairs)
        yield _judged(records, pairs, likeness)


def _words(name: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", name.casefold())))


def _look_alikes(facts: Catalogue, words: list[list[str]]) -> Iterator[Iterable[Pair]]:
    """The pairs of each kind of likeness. Names with other numbers in them are other things."""
    names, keys = facts.names.entities, ["".join(own) for own in words]

    def numbered_alike(pair: Pair) -> bool:
        return _NUMBER.findall(names[pair[0]]) == _NUMBER.findall(names[pair[1]])

    yield filter(
        numbered_alike,
        _sharing((key, entity) for entity, key in enumerate(keys) if key and not key.isdigit()),
    )
    near = _sharing(pair for entity, own in enumerate(words) for pair in _slips(own, entity))
    yield (p for p in near if OSA.distance(keys[p[0]], keys[p[1]]) == 1 and numbered_alike(p))

    holders = facts.traits.holders
    few = holders[(np.diff(holders.indptr) <= _CROWD) & (facts.traits.answers >= 0)]
    shared = (few.T @ few).tocoo()
    close = np.column_stack(shared.coords)[shared.coords[0] < shared.coords[1]].tolist()
    bare = [_BRACKET.sub("", name) for name in names]
    yield ((one, other) for one, other in close if bare[one] and bare[one] == bare[other])
    sets = [frozenset(own) for own in words]
    yield (
        (one, other)
        for one, other in close
        if (sets[one] < sets[other] or sets[other] < sets[one]) and numbered_alike((one, other))
    )


def _slips(words: list[str], entity: int) -> Iterator[tuple[int, int]]:
    """The name, and the name less each letter of its longer words: one slip apart, two names have
    one of these in common. Short words, such as "II" and "III", differ on purpose."""
    key, start = "".join(words), 0
    if len(key) >= _SHORTEST:
        yield hash(key), entity
        for word in words:
            if len(word) >= _SHORTEST and word.isalpha():
                yield from (
                    (hash(key[:at] + key[at + 1 :]), entity)
                    for at in range(start, start + len(word))
                )
            start += len(word)


def _sharing(keyed: Iterable[tuple[object, int]]) -> Iterator[Pair]:
    """The pairs of entities that have a key in common."""
    table = np.fromiter(((hash(key), entity) for key, entity in keyed), np.dtype((np.int64, 2)))
    table = table[np.argsort(table[:, 0], kind="stable")]
    starts = np.flatnonzero(np.r_[True, table[1:, 0] != table[:-1, 0], True])
    for place in np.flatnonzero(np.diff(starts) > 1):
        group = sorted({*table[starts[place] : starts[place + 1], 1].tolist()})
        if len(group) <= _CROWD:
            yield from combinations(group, 2)


class _Records:
    """What the database says of each entity."""

    def __init__(self, facts: Catalogue) -> None:
        self.facts, self.width = facts, 2 * facts.relations
        self.starts = facts.edges.questions.searchsorted(np.arange(facts.entities + 1) * self.width)
        self.value_starts = facts.values.heads.searchsorted(np.arange(facts.entities + 1))
        self.sizes = np.diff(self.starts) + np.diff(self.value_starts)
        self.single = limits(facts) == 1
        self.profile = cache(self._profile)

    def _profile(self, entity: int) -> Profile:
        edges, found = self.facts.edges, defaultdict(set)
        own = slice(*self.starts[entity : entity + 2])
        relations = (edges.questions[own] % self.width).tolist()
        for relation, tail in zip(relations, edges.tails[own].tolist(), strict=True):
            found[relation].add(tail)
        for row in range(*self.value_starts[entity : entity + 2]):
            found[self.width + int(self.facts.values.links[row])].add(row)
        return dict(found)

    def agreements(self, one: int, other: int) -> int | None:
        """The answers that they share, or None if they are linked or cannot be one."""
        ours, theirs, values = self.profile(one), self.profile(other), self.facts.values
        if any(other in tails for relation, tails in ours.items() if relation < self.width):
            return None
        neighbours, alike = set[int](), 0
        for relation in ours.keys() & theirs.keys():
            if relation < self.width:
                common = ours[relation] & theirs[relation]
                if not common and self.single[relation]:
                    return None
                neighbours |= {tail for tail in common if self.sizes[tail] <= 5 * _CROWD}
            else:
                own, others = [*ours[relation]], [*theirs[relation]]
                apart = np.maximum(values.low[own].min(), values.low[others].min())
                if apart > np.minimum(values.high[own].max(), values.high[others].max()):
                    return None
                alike += any(values.texts[a] == values.texts[b] for a in own for b in others[:9])
        return len(neighbours) + alike


def _judged(records: _Records, pairs: list[Pair], likeness: str) -> Breaches:
    facts, sizes = records.facts, records.sizes
    alone, needed = _LIKENESS[likeness]
    cases, odds, distinct = [], [], 0
    for pair in pairs:
        rare, usual = sorted(pair, key=lambda entity: sizes[entity])
        if (agreed := records.agreements(rare, usual)) is None:
            distinct += 1
            continue
        roles = records.profile(rare).keys() & records.profile(usual).keys()
        is_slip = bool(roles) and sizes[usual] >= _ESTABLISHED * sizes[rare]
        if agreed >= needed and (agreed or is_slip or (roles and alone > 0.05)):
            weight = 1 if facts.described[usual] else _MERE_WORD
            cases.append((rare, usual, min(roles), agreed))
            odds.append(alone * 2.0 ** min(agreed, 4) * (4 if is_slip else 1) * weight)
    rare_, usual_, relations, agreed_ = np.array(cases, np.int64).reshape(-1, 4).T
    own, theirs = facts.first_of(rare_, relations), facts.first_of(usual_, relations)

    def reason(row: int) -> str:
        one, other = (facts.names.entities[entity[row]] for entity in (rare_, usual_))
        shared = f", and agree on {agreed_[row]}" if agreed_[row] else ""
        return (
            f"“{one}” and “{other}” may be one entity: the names {likeness}. They have "
            f"{sizes[rare_[row]]:,} and {sizes[usual_[row]]:,} facts{shared}; "
            "none tells them apart."
        )

    trust = ((len(pairs) - distinct + 1) / (len(pairs) + 1)) ** 2
    instead = _renamed(facts, own, rare_, usual_)
    return Breaches(
        "two names", own[:, None], trust * np.array(odds), reason, theirs[:, None], instead
    )


def _renamed(facts: Catalogue, own: Triples, rare: Triples, usual: Triples) -> Triples:
    """Each link with the usual name for the rare one. A value gets -1."""
    found, link = np.full((len(own), 3), -1), own < facts.links
    found[link] = facts.triples[own[link]]
    found[:, ::2] = np.where(found[:, ::2] == rare[:, None], usual[:, None], found[:, ::2])
    return found
