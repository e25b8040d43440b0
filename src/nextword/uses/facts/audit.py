"""One order of a database's facts, most suspect first, with a reason for each.

Three things make the odds that a fact is wrong: the constraints that it breaks, the doubts of the
models, and how little else is known of its ends. No label goes into any of them.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import expit, logit

from nextword.base.progress import progress
from nextword.data.graph.edges import sorted_once
from nextword.data.graph.names import Indices
from nextword.uses.facts.blame import Charge, blame, distinct_cases
from nextword.uses.facts.catalogue import Catalogue, arrow
from nextword.uses.facts.constraints.answers import surplus_answers
from nextword.uses.facts.constraints.breaches import ERROR_RATE, Breaches
from nextword.uses.facts.constraints.cycles import cycles
from nextword.uses.facts.constraints.inverses import unanswered
from nextword.uses.facts.constraints.sorts import wrong_sorts
from nextword.uses.facts.constraints.twins import twins
from nextword.uses.facts.constraints.values import odd_values
from nextword.uses.facts.inference.doubts import doubts
from nextword.uses.facts.inference.evidence import Evidence, Floats
from nextword.uses.facts.inference.reasons import grounds, strength
from nextword.uses.facts.inference.replacements import replacements
from nextword.uses.facts.marks import Corrections, Lesson, Mark, Triple

Row = dict[str, Any]
COLUMNS = (
    *("head", "relation", "tail", "probability"),
    *("likelier_head", "likelier_tail", "likelier_probability"),
    *("reason", "check", "conflicts", "source"),
)

# Real errors are less absurd than made-up ones, and a true fact may lack support only because the
# database is incomplete. So the models' evidence counts with this power.
_TRUST = 0.5
# Replacements are sought for so many of the most suspect links.
_REPLACED = 5000
_SHOWN_CASES, _SHOWN_CONFLICTS = 2, 8
# A rule of less confidence than this is no support to speak of.
_WEAK = 0.2


class Audit:
    """`log_odds` are those of an error, for each fact of the catalogue."""

    def __init__(self, facts: Catalogue, marks: Mapping[Triple, Mark], seed: int) -> None:
        self.facts, links = facts, facts.links
        self.passed = np.zeros(len(facts), np.int64)
        cases = distinct_cases([*_breaches(facts, self.passed)], links)
        # As a log, how much commoner a fact's support is among errors than among facts.
        self.ratios = -np.log1p(self.passed)
        if links:
            self.evidence = Evidence(facts, wholly=True, seed=seed)
            self.oriented = self.evidence.oriented(facts.triples)
            self.doubts = doubts(self.evidence, self.oriented, seed)
            self.ratios[:links] = self.doubts.ratios
        self.company = _company(facts)
        leaning = np.exp(_TRUST * self.ratios)
        self.charges = blame(cases, leaning, facts.heads)
        self.log_odds = self._joined()

        self.marked = {
            f: marks[own]
            for f in range(len(facts) if marks else 0)
            if (own := facts.spell(f)) in marks
        }
        if marks:
            correct = Corrections([*self._lessons(marks)])
            wrong = {fact for fact, mark in self.marked.items() if mark.wrong}
            self.charges = blame(cases, leaning, facts.heads, self.marked.keys() - wrong, wrong)
            self.log_odds = self._joined()
            self.log_odds += [correct(self.check(f), facts.spell(f)[1]) for f in range(len(facts))]

    def rows(self, k: int | None) -> list[Row]:
        """The `k` most suspect facts that have no mark, or all."""
        order = np.argsort(-self.log_odds, kind="stable")
        order = order[~np.isin(order, [*self.marked])]
        likelier, rows = self._likelier(order), []
        probabilities = expit(-self.log_odds).tolist()
        with progress("giving reasons", len(order[:k]), "facts") as bar:
            for fact in order[:k].tolist():
                cells = (
                    *(*self.facts.spell(fact), probabilities[fact]),
                    *likelier.get(fact, (None, None, None)),
                    *(self._reason(fact, likelier), self.check(fact)),
                    *(self._conflicts(fact), self.facts.source(fact)),
                )
                rows.append(dict(zip(COLUMNS, cells, strict=True)))
                bar.update()
        return rows

    def check(self, fact: int) -> str:
        """What speaks most against a fact."""
        if charge := self.charges.get(fact):
            return charge.cases[0].breaches.check
        if fact >= self.facts.links:
            return "none"
        is_supported = self.ratios[fact] < 0 and strength(self.doubts.clues, fact) >= _WEAK
        return "none" if is_supported else "little support"

    def _joined(self) -> Floats:
        ends = self.company.min(axis=1)
        found = logit(ERROR_RATE) + _TRUST * (
            self.ratios + np.log((1 + np.median(ends)) / (1 + ends)) / 2
        )
        charged = np.array([*self.charges], np.int64)
        odds = np.log([charge.odds for charge in self.charges.values()])
        # The models see some of what the constraints do, and support excuses a conflict little.
        odds += _TRUST / 2 * np.maximum(self.ratios[charged], -1)
        found[charged] = np.logaddexp(found[charged], odds)
        return np.asarray(found)

    def _lessons(self, marks: Mapping[Triple, Mark]) -> Iterator[Lesson]:
        """A fact that has since been corrected teaches by what its row said."""
        held = {self.facts.spell(fact): fact for fact in self.marked}
        for triple, mark in marks.items():
            if (fact := held.get(triple)) is not None:
                yield Lesson(self.check(fact), triple[1], self.log_odds[fact], mark.wrong)
            elif mark.check and mark.probability is not None:
                log_odds = -logit(np.clip(mark.probability, 1e-4, 1 - 1e-4))
                yield Lesson(mark.check, triple[1], log_odds, mark.wrong)

    def _likelier(self, order: Indices) -> dict[int, tuple[str, str, float]]:
        facts, found = self.facts, {}
        blamed = [fact for fact, charge in self.charges.items() if charge.is_blamed]
        is_doubted = (self.ratios > 0) | np.isin(np.arange(len(facts)), blamed)
        is_doubted[[*self.marked]] = [mark.wrong for mark in self.marked.values()]
        suspects = order[is_doubted[order] & (order < facts.links)][:_REPLACED]
        if len(suspects):
            trusted = np.flatnonzero(~is_doubted)
            owners, triples, ratios = replacements(
                facts, self.evidence, self.doubts, suspects, trusted
            )
            chances = expit(-logit(ERROR_RATE) - _TRUST * ratios).tolist()
            for fact, triple, chance in zip(owners.tolist(), triples, chances, strict=True):
                if chance > expit(-self.log_odds[fact]):
                    found[fact] = (*facts.names.spell(triple)[::2], chance)
        for fact in blamed:
            _, breaches, row = self.charges[fact].cases[0]
            if breaches.instead is not None and fact < facts.links:
                found[fact] = (*facts.names.spell(breaches.instead[row])[::2], 1 - ERROR_RATE)
        return found

    def _reason(self, fact: int, likelier: Mapping[int, tuple[str, str, float]]) -> str:
        said = _charged(self.charges[fact]) if fact in self.charges else self._support(fact)
        if fact in likelier:
            head, tail, _ = likelier[fact]
            said += f" Likelier: {arrow(head, self.facts.spell(fact)[1], tail)}."
        return said

    def _support(self, fact: int) -> str:
        facts = self.facts
        if fact >= facts.links:
            if passed := int(self.passed[fact]):
                return f"It agrees with other values in {passed:,} comparison{'s' * (passed > 1)}."
            return "No other value bears on it."
        support = grounds(facts, self.evidence, self.oriented, self.doubts.clues, fact)
        if self.check(fact) == "none":
            return f"Supported: {support}."
        said = f"Its best support is weak: {support}." if support else "No other fact leads to it."
        for name, company in zip(facts.spell(fact)[::2], self.company[fact], strict=True):
            said += f" Nothing else is known of {name}." * (not company)
        return said

    def _conflicts(self, fact: int) -> str:
        cases = self.charges[fact].cases if fact in self.charges else []
        others = [*dict.fromkeys(other for case in cases for other in case.facts if other != fact)]
        shown = [self._cited(other) for other in others[:_SHOWN_CONFLICTS]]
        more = len(others) - len(shown)
        return " | ".join(shown + [f"and {more:,} more"] * (more > 0))

    def _cited(self, fact: int) -> str:
        source = self.facts.source(fact)
        return self.facts.quote(fact) + f" [{source}]" * bool(source)


def _breaches(facts: Catalogue, passed: Indices) -> Iterator[Breaches]:
    checks = [odd_values(facts, passed)]
    checks += [check(facts) for check in (surplus_answers, unanswered, cycles, wrong_sorts, twins)]
    with progress("learning constraints", len(checks), "kinds") as bar:
        for check in checks:
            yield from check
            bar.update()


def _company(facts: Catalogue) -> Indices:
    """(facts, 2): how many other entities and values each end of each fact is linked with."""
    heads, values = facts.edges.questions // max(2 * facts.relations, 1), facts.values.heads
    linked = sorted_once(heads * facts.entities + facts.edges.tails) // facts.entities
    others = np.bincount(np.append(linked, values), minlength=facts.entities) - 1
    return others[np.concatenate([facts.triples[:, ::2], np.c_[values, values]])]


def _charged(charge: Charge) -> str:
    shown = charge.cases[:_SHOWN_CASES]
    said = " Also: ".join(dict.fromkeys(case.breaches.reason(case.row) for case in shown))
    if more := len(charge.cases) - len(shown):
        said += f" It is in {more:,} more conflict{'s' * (more > 1)}."
    return said if charge.is_blamed else f"{said} Another of these facts is likelier at fault."
