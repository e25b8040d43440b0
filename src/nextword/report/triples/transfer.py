"""`path-net` answering for the Italian family, after learning only from the English one."""

from typing import Any

import numpy as np

from nextword.base.settings import parse_settings
from nextword.data.graph import family
from nextword.data.graph.names import Names
from nextword.data.graph.stored import Facts
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.training.loop import fit
from nextword.triples.path_net.kind import Training
from nextword.triples.path_net.settings import Settings


def italian_answers(result: Result, runtime: Runtime) -> list[dict[str, Any]]:
    """The first new answer of a network like `result` to each Italian fact, hidden in its turn."""
    settings = parse_settings(Settings, result.settings)
    training = Training(_tree(family.ENGLISH), settings, runtime.threads)
    fit(training, runtime, label="the English family")
    italian, rows = _tree(family.ITALIAN), []
    for place, (head, relation, tail) in enumerate(italian.train.tolist()):
        known = Facts.of(italian.names, np.delete(italian.train, place, axis=0)).edges()
        model, question = training.answers.on(known), (np.array([head]), np.array([relation]))
        (scores,) = model.score_tails(*question)
        scores[known.answers(*question)[1]] = -np.inf
        answer = scores.argmax(keepdims=True)
        ((_, reason),) = model.reasons(head, relation, answer, italian.names)
        spelt = italian.names.spell((head, relation, answer.item()))
        row = dict(zip(("head", "relation", "tail"), spelt, strict=True))
        rows.append(row | {"right": answer.item() == tail, "reason": reason})
    return rows


def _tree(people: tuple[str, ...]) -> Facts:
    facts = [fact for fact in family.triples() if fact[0] in people]
    names = Names(sorted(people), sorted({relation for _, relation, _ in facts}))
    entity, link = names.entity_ids, names.relation_ids
    return Facts.of(names, np.array([(entity[h], link[r], entity[t]) for h, r, t in facts]))
