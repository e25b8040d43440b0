"""A made-up family tree with no errors, whose relations have the given names."""

import random


def family(couples=30, generations=3, seed=0):
    """Facts about `father`, `mother`, `spouse`, `sex`, `born` and `died`."""
    rng, facts, born = random.Random(seed), [], {}

    def person(sex, year):
        name = f"{'man' if sex == 'male' else 'woman'} {len(born)}"
        born[name] = year
        died = year + rng.randint(55, 90)
        facts.extend([(name, "sex", sex), (name, "born", str(year)), (name, "died", str(died))])
        return name

    men = [person("male", rng.randint(1400, 1800)) for _ in range(couples)]
    for _ in range(generations):
        sons = []
        for man in men:
            wife = person("female", born[man] + rng.randint(0, 6))
            facts.extend([(man, "spouse", wife), (wife, "spouse", man)])
            for sex in ("male", "female", "female"):
                child = person(sex, born[wife] + rng.randint(20, 40))
                facts.extend([(child, "father", man), (child, "mother", wife)])
                sons += [child] * (sex == "male")
        men = sons
    return facts


def answer(facts, head, relation):
    return next(fact[2] for fact in facts if fact[:2] == (head, relation))
