"""`nextword facts` beside a script on mwparserfromhell: the links that it finds, and its speed."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support.harness import (
    Figure,
    Timing,
    benchmark,
    main,
    medians,
    nextword,
    public_data,
    run,
    scratch,
    side_by_side,
)

WIKIS = {
    "Tolkien Gateway": "facts/tolkien-gateway.xml.bz2",
    "English": "wikipedia/en-sample.xml.bz2",
    "Ukrainian": "wikipedia/uk-sample.xml.bz2",
    "Japanese": "wikipedia/ja-sample.xml.bz2",
}
# A picture, a category, or a place on the same page.
NO_ARTICLE = re.compile("(?i)#|:?(?:en:)?(?:file|image|category|файл|зображення|ファイル|画像):")
CELL_MARKUP = re.compile(r"[\[\]{}<>|]|''|&#?\w+;")


def ours(dump: Path) -> Timing:
    return nextword("facts", dump, "-o", scratch() / "infoboxes.tsv", "--threads", 1)


def theirs(dump: Path) -> Timing:
    return run([sys.executable, Path(__file__).parents[1] / "support/infobox_peer.py", dump])


def title(target: str) -> str:
    plain = " ".join(target.partition("#")[0].replace("_", " ").split()).lstrip(":")
    return plain[:1].upper() + plain[1:]


@benchmark
def links() -> Iterator[Figure]:
    for name, file in WIKIS.items():
        ours(dump := public_data() / file)
        table = (scratch() / "infoboxes.tsv").read_text(encoding="utf-8")
        rows = [line.split("\t") for line in table.splitlines()[1:]]
        found = {(row[0], row[2]) for row in rows}
        fields = (line.split("\t") for line in theirs(dump).output.splitlines())
        wanted = [
            (page, title(target))
            for page, _, target, alone in fields
            if alone == "True" and not NO_ARTICLE.match(target)
        ]
        share = sum(link in found for link in wanted) / len(wanted)
        marked = sum(bool(CELL_MARKUP.search(cell)) for row in rows for cell in row)
        yield Figure(
            f"Infobox fields that are one link, {name}",
            f"{share:.1%} of {len(wanted):,}; markup in {marked} cells of {len(rows):,} facts",
            "the page has a fact whose tail is the link's target. mwparserfromhell finds the "
            "fields of templates that are called infoboxes, or that open a page with a field a "
            "line. The reader was developed on these dumps",
            "98%, and no markup",
            share >= 0.98 and not marked,
        )


@benchmark
def speed_on_a_fan_wiki() -> Iterator[Figure]:
    yield from speeds("Tolkien Gateway")


@benchmark
def speed_on_wikipedia() -> Iterator[Figure]:
    yield from speeds("English", "Ukrainian", "Japanese")


def speeds(*names: str) -> Iterator[Figure]:
    for name in names:
        dump = public_data() / WIKIS[name]
        mine, peer = side_by_side(lambda d=dump: ours(d).seconds, lambda d=dump: theirs(d).seconds)
        yield Figure(
            f"Dump to facts, against a script on mwparserfromhell, {name}",
            f"{peer / mine:.1f} times as fast ({mine:.2f} s against {peer:.1f} s)",
            f"whole commands from .bz2, one thread each; {medians()}",
            "5 times",
            peer >= 5 * mine,
        )


if __name__ == "__main__":
    main()
