"""The grounds for a link in words: the facts that lead to it, and how often such facts do."""

from nextword.data.graph.names import Triples
from nextword.uses.facts.catalogue import Catalogue, listed, share
from nextword.uses.facts.inference.evidence import Clues, Evidence
from nextword.uses.facts.inference.traits import ANY


def strength(clues: Clues, row: int) -> float:
    """The confidence of the rule that `grounds` quotes."""
    return float(max(clues.paths.features[row, 0], clues.of_head.features[row, 0]))


def grounds(facts: Catalogue, evidence: Evidence, triples: Triples, clues: Clues, row: int) -> str:
    """The best rule for an oriented triple, with its facts. It is empty if there is none."""
    head, relation, tail = triples[row].tolist()
    names = facts.names.entities
    if not strength(clues, row):
        return ""
    if clues.paths.features[row, 0] >= clues.of_head.features[row, 0]:
        body, support, pairs, *trail = clues.paths.grounds[row].tolist()
        steps = evidence.paths.walker.steps(body)
        path = [
            facts.quote_link(names[a], step, names[b])
            for a, step, b in zip(trail, steps, trail[1:], strict=False)
        ]
        ends = "such pairs" if len(steps) == 1 else "pairs with such a path"
        return f"{listed(path)}; {facts.name(relation)} joins {share(support, pairs, ends)}"
    trait, agree, applies = clues.of_head.grounds[row].tolist()
    link, answer = int(facts.traits.relations[trait]), int(facts.traits.answers[trait])
    if answer == ANY:
        said = f"{names[head]} is a {facts.end(link)} of {facts.name(link)}"
    else:
        said = facts.quote_link(names[head], link, names[answer])
    others = share(agree, applies, f"such {facts.end(relation)}s of {facts.name(relation)}")
    return f"{said}; {others} have {names[tail]}"
