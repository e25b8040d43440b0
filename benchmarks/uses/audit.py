"""`audit` and `suggest` on real databases, with their own errors."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.models.relations import ONE_CORE, split_files
from benchmarks.support.harness import Figure, benchmark, main, nextword, public_data, scratch
from nextword.data.graph.database import read_database
from nextword.data.sources.files import open_text

Fact = tuple[str, ...]
KIN = ("father", "mother", "spouse")


def rows_of(path: Path) -> list[Fact]:
    with open_text(path) as file:
        return [tuple(line.rstrip("\n").split("\t")) for line in file]


def written(name: str, facts: list[Fact]) -> Path:
    path = scratch() / f"audit-{name}.tsv"
    path.write_text("".join("\t".join(fact) + "\n" for fact in facts), encoding="utf-8")
    return path


def fresh_output() -> Path:
    out = scratch() / "audit-output.tsv"
    out.unlink(missing_ok=True)
    return out


def listed(command: str, source: Path) -> list[Fact]:
    nextword(command, source, "-o", out := fresh_output(), *ONE_CORE)
    return rows_of(out)[1:]


def royal92() -> list[Fact]:
    database = read_database(public_data() / "facts/royal92.ged.xz")
    values = [database.values.spell(row, database.names) for row in range(len(database.values))]
    return [*map(database.names.spell, database.triples), *values]


def contradictions(facts: list[Fact]) -> list[set[Fact]]:
    """By exact years: a death before the birth; a parent under ten, or dead over a year."""
    exact = re.compile(r"(\d{3,4})(-\d\d){0,2}")
    years = {f[:2]: (int(match[1]), f) for f in facts if (match := exact.fullmatch(f[2]))}
    pairs = [((f[0], "born"), (f[0], "died"), 0, f) for f in facts if f[1] == "born"]
    for link in facts:
        if link[1] in ("father", "mother"):
            child, _, parent = link
            pairs.append(((parent, "born"), (child, "born"), 10, link))
            pairs.append(((child, "born"), (parent, "died"), -1, link))
    return [
        {years[first][1], years[second][1], link}
        for first, second, least, link in pairs
        if first in years and second in years and years[second][0] - years[first][0] < least
    ]


@benchmark
def impossible_dates() -> Iterator[Figure]:
    facts = royal92()
    codes = {name: f"r{n}" for n, name in enumerate(sorted({fact[1] for fact in facts}), 1)}
    names, wrong = {code: name for name, code in codes.items()}, contradictions(facts)
    renamed = written("renamed", [(head, codes[link], tail) for head, link, tail in facts])
    for how, source in (("", public_data() / "facts/royal92.ged.xz"), (", renamed", renamed)):
        top = {(h, names.get(r, r), t) for h, r, t, *_ in listed("audit", source)[:60]}
        found = sum(bool(own & top) for own in wrong)
        yield Figure(
            f"royal92{how}, `audit`: contradictions of dates in the top 60 rows",
            f"{found} of {len(wrong)}",
            "A death before the birth, or a parent under ten or dead over a year, by exact years. "
            "One is found if one of its facts is a row. Renamed, the relations are r1, r2 and so "
            "on. The constraints' weights were chosen with this tree's list in view.",
            "20",
            found >= 20,
        )


def ranked(source: Path, verdicts: dict[Fact, bool]) -> tuple[float, str]:
    """How well `audit` ranks the false among the facts that have a verdict."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    false = np.array([not verdicts[r[:3]] for r in listed("audit", source) if r[:3] in verdicts])
    scores, errors = -np.arange(len(false)), int(false.sum())
    precision = float(average_precision_score(false, scores))
    return precision, (
        f"{precision:.3f} (chance {false.mean():.3f}); area under the ROC curve "
        f"{roc_auc_score(false, scores):.2f}; "
        f"{false[:errors].mean():.1%} of the top {errors} are false"
    )


@benchmark
def real_errors() -> Iterator[Figure]:
    _, *rows = rows_of(public_data() / "facts/nell-verdicts.tsv.xz")
    verdicts = {row[:3]: row[3] == "true" for row in rows}
    precision, result = ranked(public_data() / "facts/nell-facts.tsv.xz", verdicts)
    yield Figure(
        "NELL's facts about sport, `audit`: average precision",
        result,
        f"All are audited, and the {len(rows)} that people judged are ranked. Nothing is fitted "
        "to their verdicts.",
        "0.22",
        precision >= 0.22,
    )


@benchmark
def checked_errors() -> Iterator[Figure]:
    files = split_files("codex-s")
    false = random.Random(0).sample(rows_of(files / "test_negatives.txt"), 330)
    verdicts = dict.fromkeys(rows_of(files / "train.txt"), True) | dict.fromkeys(false, False)
    yield Figure(
        "CoDEx-S with false triples added, `audit`: average precision",
        ranked(written("codex", sorted(verdicts)), verdicts)[1],
        "The training split, and 330 of the test split's false triples: likely answers of its "
        "authors' models, which people found false. The measure of a link's support was chosen "
        "among four on these.",
    )


@benchmark
def hidden_links() -> Iterator[Figure]:
    facts = royal92()
    links = [fact for fact in facts if fact[1] in KIN]
    hidden = set(random.Random(0).sample(links, len(links) // 10))
    rows = listed("suggest", written("hidden", [fact for fact in facts if fact not in hidden]))
    sure = {row[:3] for row in rows if float(row[3]) >= 0.9}
    right, covered = (len(sure & hidden) / len(own) for own in (sure, hidden))
    yield Figure(
        "royal92 with a tenth of its links hidden, `suggest`: those given 0.9 or more",
        f"{right:.0%} of {len(sure)} are right, and cover {covered:.0%} of the hidden",
        "Fathers, mothers and spouses are hidden. A suggestion of any relation is right only if it "
        "was hidden. The calibration was designed on other draws from this tree.",
        "85%, covering half",
        right >= 0.85 and covered >= 0.5,
    )


@benchmark
def speed() -> Iterator[Figure]:
    facts = royal92()
    for size, most in ((30_000, 60), (300_000, 600)):
        copies = [
            (f"{head} {copy}", link, f"{tail} {copy}" if link in KIN else tail)
            for copy in range(1 + size // len(facts))
            for head, link, tail in facts
        ]
        source = written("copies", copies)
        for command in ("audit", "suggest"):
            timing = nextword(command, source, "-o", fresh_output(), *ONE_CORE)
            yield Figure(
                f"`{command}` on {len(copies):,} facts",
                f"{timing.seconds:.0f} s and {timing.private_mb:,.0f} MB",
                "Copies of royal92 that share places and titles; the whole command, once, on one "
                "thread.",
                f"{most // 60} min, under 4 GB",
                timing.seconds <= most and timing.private_mb < 4000,
            )


if __name__ == "__main__":
    main()
