"""The two family trees of Hinton (1986), "Learning distributed representations of concepts"."""

from collections.abc import Iterator
from itertools import permutations

NAME = "family-trees"
HELD_OUT = 4

# Both trees are listed in one order: a couple, their children, the other couple, theirs, ...
ENGLISH = (
    *("Christopher", "Penelope", "Arthur", "Victoria", "Andrew", "Christine"),
    *("James", "Jennifer", "Colin", "Charlotte", "Margaret", "Charles"),
)
ITALIAN = (
    *("Roberto", "Maria", "Emilio", "Lucia", "Pierro", "Francesca"),
    *("Marco", "Angela", "Alfonso", "Sophia", "Gina", "Tomaso"),
)

# Husband, wife and children.
MARRIAGES = (
    ("Christopher", "Penelope", ("Arthur", "Victoria")),
    ("Andrew", "Christine", ("James", "Jennifer")),
    ("James", "Victoria", ("Colin", "Charlotte")),
    ("Arthur", "Margaret", ()),
    ("Charles", "Jennifer", ()),
)
_MEN = {"Christopher", "Arthur", "Andrew", "James", "Colin", "Charles"}

# In the order of the names. The grandchildren belong to both branches, which lie at -1 and 1.
GENERATION = (0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 1, 1)
BRANCH = (-1, -1, -1, -1, 1, 1, 1, 1, 0, 0, -1, 1)


def triples() -> list[tuple[str, str, str]]:
    """All 112. (Colin, father, James) says that Colin's father is James."""
    english = list(_english())
    twin = dict(zip(ENGLISH, ITALIAN, strict=True))
    return english + [(twin[head], relation, twin[tail]) for head, relation, tail in english]


def _english() -> Iterator[tuple[str, str, str]]:
    spouse = {a: b for husband, wife, _ in MARRIAGES for a, b in permutations((husband, wife))}
    sibling = {a: b for _, _, children in MARRIAGES for a, b in permutations(children, 2)}

    def fact(head: str, male: str, female: str, tail: str) -> tuple[str, str, str]:
        return head, male if tail in _MEN else female, tail

    for person in spouse:
        yield fact(person, "husband", "wife", spouse[person])
    for person in sibling:
        yield fact(person, "brother", "sister", sibling[person])
    for husband, wife, children in MARRIAGES:
        for child in children:
            for parent in (husband, wife):
                yield fact(child, "father", "mother", parent)
                yield fact(parent, "son", "daughter", child)
                if parent in sibling:
                    for elder in (sibling[parent], spouse[sibling[parent]]):
                        yield fact(child, "uncle", "aunt", elder)
                        yield fact(elder, "nephew", "niece", child)
