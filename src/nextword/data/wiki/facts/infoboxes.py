"""Dumps in, facts out, in the order of their pages.

A redirect may come after the links to it, and only the whole dump shows which templates are
infoboxes. So one pass sets each page's boxes aside in a temporary file, which is then read back.
"""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, Any, NamedTuple

from nextword.base.errors import TooFewFacts
from nextword.base.progress import progress
from nextword.data.wiki.dump import Site, find_dumps
from nextword.data.wiki.facts.boxes import find_boxes
from nextword.data.wiki.facts.census import Census
from nextword.data.wiki.facts.harvest import Harvested, Read, harvest, reader_of
from nextword.data.wiki.facts.items import LINK, PHRASE, TITLE, VALUE
from nextword.data.wiki.facts.phrases import is_name
from nextword.data.wiki.facts.titles import Titles
from nextword.data.wiki.settings import Settings
from nextword.data.wiki.stream import Pass

_MOST_LISTED = 30


class Fact(NamedTuple):
    head: str
    relation: str
    tail: str
    page: str
    field: str
    template: str


class Infoboxes:
    """Iterate over it once for the facts. After that it has a `summary`."""

    def __init__(self, dumps: Sequence[Path], settings: Settings, threads: int) -> None:
        self._pass = Pass(find_dumps(dumps), settings, threads)
        self._census = Census()
        self._facts = Counter[str]()
        self._relations = set[str]()
        self._pages = 0

    @property
    def dumps(self) -> Sequence[Path]:
        return self._pass.dumps

    def __iter__(self) -> Iterator[Fact]:
        with (
            tempfile.TemporaryFile() as leads,
            tempfile.TemporaryFile() as boxes,
            closing(Titles()) as titles,
        ):
            with closing(self._pass.map(harvest, "Reading infoboxes")) as batches:
                for batch in batches:
                    pickle.dump((batch.site, batch.pages), leads)
                    titles.add(batch.titles)
                    self._census.add(batch.census)
            for site, pages in _read_back(leads, "Choosing infoboxes"):
                pickle.dump([*self._chosen(site, pages)], boxes)
            relations, usual = self._census.relations()
            for pages in _read_back(boxes, "Following redirects"):
                for title, own in pages:
                    facts = _facts(title, own, relations, usual, titles)
                    self._facts.update([fact.template for fact in facts])
                    self._relations.update([fact.relation for fact in facts])
                    self._pages += bool(facts)
                    yield from facts
        if not self._facts:
            raise TooFewFacts(
                f"There are no infoboxes with facts in {self._pass.where}: of its "
                f"{self._pass.tally.articles:,} articles, none opens with a template of named "
                "fields that hold anything."
            )

    def _chosen(self, site: Site, pages: list[Harvested]) -> Iterator[tuple[str, list[Read]]]:
        """The infoboxes of each page. Those after the lead are read only now."""
        infoboxes, reader = self._census.infoboxes, reader_of(site, self._pass.settings)
        for title, leading, sections in pages:
            later = [
                reader.read(box, title)
                for names, section in sections
                if not infoboxes.isdisjoint(names)
                for box in find_boxes(section)
                if box.template in infoboxes and reader.is_about(box, title)
            ]
            for name, items in later:
                self._census.items.update([(name, field, kind) for field, _, kind in items])
            yield title, [box for box in leading if box[0] in infoboxes] + later

    def summary(self) -> dict[str, Any]:
        summary = self._pass.summary()
        del summary["sentences_dropped"], summary["templates_to_blame"]
        commonest = sorted(self._facts.items(), key=lambda item: (-item[1], item[0]))
        return summary | {
            "articles_with_facts": self._pages,
            "facts": self._facts.total(),
            "relations": len(self._relations),
            "infoboxes": dict(commonest[:_MOST_LISTED]),
        }


def _read_back(file: IO[bytes], label: str) -> Iterator[Any]:
    size = file.tell()
    file.seek(0)
    with progress(label, size, "bytes") as bar:
        while file.tell() < size:
            yield pickle.load(file)
            bar.update(file.tell() - bar.done)


def _facts(
    title: str,
    boxes: list[Read],
    relations: dict[str, str],
    usual: dict[str, int],
    titles: Titles,
) -> list[Fact]:
    """The facts of one page, each once."""
    facts: dict[tuple[str, str], Fact] = {}
    for template, items in boxes:
        whole = None
        for field, tail, kind in items:
            relation = relations[field]
            if field == whole:
                continue
            if kind == LINK:
                # What redirects to this very page is a part of it, such as a minor character.
                tail = tail if (target := titles.follow(tail)) == title else target
            elif kind == TITLE:
                if not titles.is_article(tail):
                    continue
                whole = field
            elif kind != VALUE and _is_remark(tail, kind, usual[relation]):
                continue
            if (relation, tail) not in facts:
                facts[relation, tail] = Fact(title, relation, tail, title, field, template)
    return [*facts.values()]


def _is_remark(text: str, kind: int, usual: int) -> bool:
    """Such as "never married", where other pages give a link."""
    return usual == VALUE or (usual == LINK and (kind == PHRASE or not is_name(text)))
