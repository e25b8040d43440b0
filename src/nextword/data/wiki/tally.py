"""What became of a dump's pages and sentences: the extractor's part of the data card."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nextword.store.replace import beside, replacing_file

_MOST_BLAMED = 30


@dataclass
class Tally:
    articles: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    sentences_dropped: int = 0
    # How many dropped sentences held each template.
    blamed: Counter[str] = field(default_factory=Counter)

    @property
    def pages(self) -> int:
        return self.articles + self.skipped.total()

    def add(self, other: "Tally") -> None:
        self.articles += other.articles
        self.skipped.update(other.skipped)
        self.sentences_dropped += other.sentences_dropped
        self.blamed.update(other.blamed)

    def summary(self, origins: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """The counts, with the site, wiki, language, date and licence of each dump that went in."""
        blamed = sorted(self.blamed.items(), key=lambda item: (-item[1], item[0]))
        return {
            **{
                key: _listed(origin.get(key) for origin in origins)
                for key in ("site", "wiki", "language", "date", "licence")
            },
            "pages": self.pages,
            "articles": self.articles,
            "skipped": dict(sorted(self.skipped.items())),
            "sentences_dropped": self.sentences_dropped,
            "templates_to_blame": dict(blamed[:_MOST_BLAMED]),
        }


def _listed(values: Iterable[str | None]) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, values))) or None


def merge_summaries(summaries: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The summary of a dump that was extracted in parts."""
    total = Tally()
    for part in summaries:
        skipped, blamed = Counter(part["skipped"]), Counter(part["templates_to_blame"])
        total.add(Tally(part["articles"], skipped, part["sentences_dropped"], blamed))
    return total.summary(summaries)


def write_summary(articles: Path, summary: Mapping[str, Any]) -> None:
    """Keep a summary in a hidden file beside its articles, whose lines so stay all alike."""
    note = {"bytes": articles.stat().st_size, "summary": summary}
    with replacing_file(beside(articles, "summary")) as scratch:
        scratch.write_text(json.dumps(note, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def read_summary(articles: Path) -> dict[str, Any] | None:
    """The summary of a file that `extract` wrote, unless that has been edited or moved."""
    try:
        note = json.loads(beside(articles, "summary").read_bytes())
        return dict(note["summary"]) if note["bytes"] == articles.stat().st_size else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
