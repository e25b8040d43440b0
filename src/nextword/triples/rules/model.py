"""Path rules with confidences, in the manner of AnyBURL (Meilicke et al. 2019).

    X's wife is Y   if   A's father is X and A's mother is Y

A rule's confidence is the share of the pairs joined by its body that its relation joins too.
Every answer can name the facts that led to it.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
from numpy.typing import NDArray

from nextword.base.conversion import Limits
from nextword.base.errors import NextwordError
from nextword.base.models import TripleModel
from nextword.base.settings import BaseSettings, Count, Fraction, NonNegative, Seed
from nextword.data.graph.edges import Edges
from nextword.data.graph.names import Indices, Names
from nextword.data.graph.stored import Facts
from nextword.metrics.ranking import Scores
from nextword.store.job import Job
from nextword.store.results import Result, damaged
from nextword.store.runtime import Runtime
from nextword.triples.reasons import Reasons, spell
from nextword.triples.rules.mining import mine
from nextword.triples.rules.paths import Walker

if TYPE_CHECKING:
    from nextword.triples.rules.grounding import Grounding

# The default length is the longest at which an entity starts no more paths than this, on average.
_USUAL_PATHS = 30_000
# The evidence for an answer that nothing supports.
_FLOOR = 1e-3
# The weight of how often an entity is the relation's answer, whatever the head.
_USUAL = 0.1


class Settings(BaseSettings):
    # Chooses the entities to start from, where `max_paths` does not cover them all.
    seed: Seed = 0
    # The most steps in a rule's body.
    max_length: Annotated[int, Limits(ge=1, le=6)] | None = None
    # After its first step, a path takes no relation that has more answers than this.
    fan_out: Count = 50
    # About how many paths to count.
    max_paths: Count = 100_000_000
    # A rule must explain this many training triples.
    min_support: Count = 2
    # Rules of lower confidence are dropped.
    min_confidence: Fraction = 0.002
    # Imagined pairs that contradict every rule, so that a rare rule is trusted less.
    smoothing: NonNegative = 5.0


class Rules(TripleModel):
    """`rules` are body * 2R + relation, sorted."""

    def __init__(
        self, walker: Walker, length: int, rules: Indices, confidences: NDArray[np.float64]
    ) -> None:
        self.walker, self.length, self.rules, self.confidences = walker, length, rules, confidences
        self.width = 2 * walker.edges.relations

    @cached_property
    def grounding(self) -> "Grounding":
        from nextword.triples.rules.grounding import Grounding

        return Grounding(self.walker, self.length, self.rules, self.confidences)

    def on(self, edges: Edges) -> "Rules":
        """The same rules, applied to other facts."""
        return Rules(Walker(edges, self.walker.fan_out), self.length, self.rules, self.confidences)

    def score_tails(self, heads: Indices, relations: Indices) -> Scores:
        """The log of the evidence for each answer."""
        asked, rows = np.unique(relations, return_inverse=True)
        evidence = np.stack([_FLOOR + _USUAL * self.walker.answer_rates(r) for r in asked])[rows]
        self.grounding.add_evidence(heads, relations, evidence)
        scores: Scores = np.log(evidence, out=evidence)
        return scores

    def reasons(self, head: int, relation: int, tails: Indices, names: Names) -> Reasons:
        """For each tail, the confidence of its strongest rule, and that rule's facts in words."""
        found: Reasons = []
        for confidence, body, trail in self.grounding.proofs(head, relation, tails):
            people = [names.entities[e] for e in trail[: len(self.walker.steps(body)) + 1]]
            rule = body * self.width + relation
            found.append((confidence, self.spell(rule, people, names, "because") if body else None))
        return found

    def spell(self, rule: int, people: list[str], names: Names, link: str) -> str:
        """A rule in words, with `people` along its path."""
        body, relation = divmod(rule, self.width)
        return spell(relation, self.walker.steps(body), people, names, link)

    def strongest(self, names: Names) -> list[tuple[float, str]]:
        """The most confident rule of each relation, most confident first."""
        order = np.argsort(-self.confidences, kind="stable")
        relations, first = np.unique(self.rules[order] % self.width, return_index=True)
        found = []
        for place in order[np.sort(first[relations < self.width // 2])]:
            rule = int(self.rules[place])
            between = "ABCDE"[: len(self.walker.steps(rule // self.width)) - 1]
            sentence = self.spell(rule, ["X", *between, "Y"], names, "if")
            found.append((float(self.confidences[place]), sentence))
        return found


def _affordable_length(walker: Walker) -> int:
    """Two steps, or more while paths stay few. A small graph gives no support to longer rules."""
    longest = 5 if len(walker.edges.keys) > 10_000 else 3
    cheap = [n for n in range(3, longest + 1) if walker.counts(n).mean() <= _USUAL_PATHS]
    return max(filter(walker.fits, [2, *cheap]), default=1)


def learn(edges: Edges, settings: Settings) -> Rules:
    walker = Walker(edges, settings.fan_out)
    length = settings.max_length or _affordable_length(walker)
    if not walker.fits(length):
        raise NextwordError(f"This graph has too many relations for a max_length of {length}.")
    sources = np.random.default_rng(settings.seed).permutation(edges.entities)
    affordable = np.searchsorted(np.cumsum(walker.counts(length)[sources]), settings.max_paths)
    rules, support, pairs = mine(walker, sources[: affordable + 1], length, settings.min_support)

    confidences = support / (pairs + settings.smoothing)
    bodies, relations = np.divmod(rules, 2 * edges.relations)
    keep = confidences >= settings.min_confidence
    keep &= bodies != relations + 1  # r if r
    return Rules(walker, length, rules[keep], confidences[keep])


def train(facts: Facts, settings: Settings, job: Job) -> None:
    model = learn(facts.edges(), settings)
    job.draft.settings["max_length"] = model.length
    job.draft.details["rules"] = job.draft.details["parameters"] = len(model.rules)
    job.draft.save_array("rules", model.rules)
    job.draft.save_array("confidences", model.confidences)


def load(result: Result, runtime: Runtime) -> Rules:
    walker = Walker(Facts.load(result).edges(), result.settings["fan_out"])
    length = result.settings["max_length"]
    rules, confidences = result.array("rules"), result.array("confidences")
    # The compiled search trusts that no rule is longer than `length`, and that none is empty.
    bodies = rules // (2 * walker.edges.relations)
    if not (
        length > 0
        and walker.fits(length)
        and rules.dtype == np.int64
        and rules.shape == confidences.shape
        and ((bodies > 0) & (bodies < walker.base**length)).all()
        and ((confidences >= 0) & (confidences <= 1)).all()
    ):
        raise damaged(result.path, "its rules cannot be read")
    return Rules(walker, length, rules, confidences)
