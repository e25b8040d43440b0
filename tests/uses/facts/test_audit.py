"""Each sort of error is found in a database whose relations mean nothing, and is explained."""

import re

import pandas as pd
import pytest

import nextword
from tests.families import answer, family

CLEAN = family()
CODES = {name: f"r{n}" for n, name in enumerate(sorted({fact[1] for fact in CLEAN}))}


def spoilt():
    """The facts, and for each check those of which one must be blamed."""
    facts, sons = list(CLEAN), [h for h, r, _ in CLEAN if r == "father" and h.startswith("man")]
    daughters = [h for h, r, _ in CLEAN if r == "father" and h.startswith("woman")]

    def change(head, relation, tail):
        facts.remove((head, relation, answer(facts, head, relation)))
        facts.append((head, relation, str(tail)))
        return facts[-1]

    def add(*fact):
        facts.append(fact)
        return fact

    late, early = daughters[0], daughters[10]
    mothers_birth = int(answer(facts, answer(facts, early, "mother"), "born"))
    change(early, "died", mothers_birth + 75)
    grandson = sons[40]
    forefather = answer(facts, answer(facts, grandson, "father"), "father")
    facts.remove((wife := answer(facts, sons[20], "spouse"), "spouse", sons[20]))
    for son in sons[:8]:
        add(son, "lives in", "Königsberg")
    add("Königsberg", "in", "Prussia")
    errors = {
        "out of order": {change(late, "born", int(answer(facts, late, "died")) + 30)},
        "out of range": {change(early, "born", mothers_birth + 3)},
        "too many answers": {add(daughters[20], "mother", answer(facts, daughters[90], "mother"))},
        "cycle": {add(forefather, "father", grandson)},
        "wrong sort": {change(daughters[30], "father", daughters[100])},
        "missing inverse": {(sons[20], "spouse", wife)},
        "two names": {add(sons[9], "lives in", "Konigsberg")},
    }
    return facts, errors


FACTS, ERRORS = spoilt()


def coded(facts):
    return [(head, CODES.get(relation, relation), tail) for head, relation, tail in facts]


def triples(table):
    return list(zip(table["head"], table["relation"], table["tail"], strict=True))


@pytest.fixture(scope="module")
def table():
    return nextword.audit(coded(FACTS), threads=1)


@pytest.mark.parametrize("check", ERRORS)
def test_each_error_is_near_the_top(table, check):
    top = table[:12]
    row = top.iloc[triples(top).index(*coded(ERRORS[check]))]
    # A wrong link breaks the order of dates too.
    assert row.check in {check, "out of order"}
    assert row.conflicts or check == "missing inverse"
    assert row["head"] in row.reason or row["tail"] in row.reason


def test_structure_alone_shows_the_wrong_links():
    table = nextword.audit([f for f in FACTS if f[1] not in ("born", "died")], threads=1)[:10]
    checks = dict(zip(triples(table), table.check, strict=True))
    for check in ("too many answers", "wrong sort", "missing inverse", "two names"):
        assert checks[next(iter(ERRORS[check]))] == check
    assert "cycle" in checks.values()


def test_every_fact_has_one_row_and_a_reason(table):
    assert sorted(triples(table)) == sorted(coded(FACTS))
    assert table.probability.is_monotonic_increasing
    assert table.reason.str.endswith(".").all()
    assert (table.probability < 0.5).sum() <= 10


def test_the_counts_in_a_reason_can_be_counted_again():
    """Values alone are enough."""
    dates = [fact for fact in FACTS if fact[1] in ("born", "died")]
    first = nextword.audit(dates, threads=1).iloc[0]
    born, died = ({h: int(t) for h, r, t in dates if r == own} for own in ("born", "died"))
    kept = sum(died[person] > born[person] for person in born)
    ((person, _, _),) = ERRORS["out of order"]
    assert first.reason == (
        f"{person} has “born” {born[person]} and “died” {died[person]}; "
        f"the second is later in {kept} of {len(born)} cases."
    )


def test_marks_leave_rows_out_and_teach(table):
    doubted = table[table.check == "none"]
    relation = doubted.relation.iloc[0]
    marks = pd.concat([table[:1], doubted[doubted.relation == relation][:8]]).assign(mark="wrong")
    again = nextword.audit(coded(FACTS), marks=marks, threads=1)
    assert set(triples(again)) == set(triples(table)) - set(triples(marks))
    before, after = (own[50:].groupby("relation").probability.median() for own in (table, again))
    assert ((1 - after) / (1 - before)).idxmax() == relation
    # What is known to be wrong explains its conflicts.
    culprit = "{} —{}→ {}".format(*triples(table)[0])
    assert table.conflicts.str.contains(re.escape(culprit)).any()
    assert not again.conflicts.str.contains(re.escape(culprit)).any()


def test_too_few_facts_are_refused():
    with pytest.raises(nextword.NextwordError, match="too few facts to learn from: 12 facts"):
        nextword.audit(CLEAN[:12])
    with pytest.raises(nextword.NextwordError, match="0 links between entities"):
        nextword.suggest([fact for fact in CLEAN if fact[1] == "born"])
