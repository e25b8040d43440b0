"""What the whole dump shows of its templates and fields, which no one page can."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from nextword.data.wiki.facts.fields import name_relations
from nextword.data.wiki.facts.items import LINK, PHRASE, TEXT, VALUE

# So many infoboxes must begin with one word, such as "Картка", for it to mark the others too.
_FAMILY = 3
_FIRST_WORD = re.compile(r"[^\s:/]+(?=[\s:/])")
# In a relation with this share and number of links or values, other text must be a name.
_MOSTLY, _ENOUGH = 0.6, 8


@dataclass
class Census:
    # For each template: its uses in a lead; of those, the ones that are set out as no notice is,
    # and the ones that repeat the page's title; and its other uses.
    leading: Counter[str] = field(default_factory=Counter)
    telling: Counter[str] = field(default_factory=Counter)
    naming: Counter[str] = field(default_factory=Counter)
    elsewhere: Counter[str] = field(default_factory=Counter)
    # The items of each template, field and kind.
    items: Counter[tuple[str, str, int]] = field(default_factory=Counter)
    # Whether the table of templates calls one an infobox, where it knows.
    declared: dict[str, bool] = field(default_factory=dict)

    def add(self, other: "Census") -> None:
        self.leading.update(other.leading)
        self.telling.update(other.telling)
        self.naming.update(other.naming)
        self.elsewhere.update(other.elsewhere)
        self.items.update(other.items)
        self.declared.update(other.declared)

    @cached_property
    def infoboxes(self) -> set[str]:
        """An infobox mostly stands in the lead, where a citation or a table seldom does."""
        used = {
            name
            for name, uses in self.leading.items()
            if 4 * self.telling[name] >= uses
            and max(uses, 4 * self.naming[name]) >= self.elsewhere[name]
        }
        words, balance = Counter(map(_first_word, used)), Counter[str]()
        for name in self.leading.keys() | self.elsewhere.keys():
            balance[_first_word(name)] += self.leading[name] - self.elsewhere[name]
        families = {
            word for word, n in words.items() if word and n >= _FAMILY and balance[word] > 0
        }
        known = self.leading.keys() | self.elsewhere.keys()
        return {
            name
            for name in known
            if self.declared.get(name, name in used or _first_word(name) in families)
        }

    def relations(self) -> tuple[dict[str, str], dict[str, int]]:
        """The relation of each field, and the usual kind of item of each relation."""
        uses, kinds = Counter[str](), Counter[tuple[str, int]]()
        items = [(key[1:], n) for key, n in self.items.items() if key[0] in self.infoboxes]
        for (name, _), count in items:
            uses[name] += count
        relations = name_relations(uses)
        for (name, kind), count in items:
            kinds[relations[name], kind] += count
        usual = dict.fromkeys(relations.values(), TEXT)
        for relation in usual:
            links, values, texts = (kinds[relation, kind] for kind in (LINK, VALUE, TEXT))
            texts += kinds[relation, PHRASE]
            if links + values >= max(_MOSTLY * (links + values + texts), _ENOUGH):
                usual[relation] = LINK if links > values else VALUE
        return relations, usual


def _first_word(template: str) -> str:
    return word[0] if (word := _FIRST_WORD.match(template)) else ""
