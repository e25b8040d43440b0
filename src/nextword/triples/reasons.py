"""A path of facts in words, as the reason for an answer."""

import re
from collections.abc import Sequence

from nextword.data.graph.names import Names

# For each answer: how far its reason is to be trusted, and the reason, if there is one.
Reasons = list[tuple[float, str | None]]

_PREPOSITIONS = {"at", "by", "for", "from", "in", "of", "on", "to", "with"}


def spell(
    relation: int, steps: Sequence[int], people: Sequence[str], names: Names, link: str
) -> str:
    """That `relation` joins the ends of a path through `people`. Facts read as they were stored."""

    def fact(head: str, relation: int, tail: str) -> str:
        inverse, relation = divmod(relation, len(names.relations))
        head, tail = (tail, head) if inverse else (head, tail)
        name = names.relations[relation]
        return f"{head} {name} {tail}" if _is_verb(name) else f"{head}'s {name} is {tail}"

    facts = map(fact, people, steps, people[1:])
    return f"{fact(people[0], relation, people[-1])}, {link} {' and '.join(facts)}"


def _is_verb(relation: str) -> bool:
    """Whether an English name reads as `treats`, `lives in` or `hasPart` do, and not as `wife`."""
    words = re.findall(r"[A-Z]?[a-z]+", re.split(r"[/#:]", relation)[-1]) or [""]
    first, last = words[0].lower(), words[-1].lower()
    return bool(re.fullmatch(r"is|.*[^isu]s|.{2,}ed", first)) or last in _PREPOSITIONS
