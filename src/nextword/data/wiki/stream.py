"""One pass over dumps: their batches are worked on by every core, and come back in order."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError
from nextword.base.parallel import map_in_processes
from nextword.base.progress import progress
from nextword.data.wiki.dump import Batch, Site, batches
from nextword.data.wiki.settings import Settings
from nextword.data.wiki.tally import Tally

# Decompressing is about a sixth of the work.
_WORKERS_PER_DECODER = 4

log = logging.getLogger(__name__)


class Pass:
    """`tally` and `sites` tell what has been read so far."""

    def __init__(self, dumps: Sequence[Path], settings: Settings, threads: int) -> None:
        self.dumps, self.settings, self.threads = dumps, settings, threads
        self.tally = Tally()
        self.sites: dict[Path, Site] = {}

    def map[T](
        self, work: Callable[[Settings, int | None, Batch], tuple[T, Tally]], label: str
    ) -> Generator[T, None, None]:
        """`work` is given the most articles that it may read. There must be some in all."""
        under_way: deque[Batch] = deque()

        def feed() -> Generator[Batch, None, None]:
            for path in self.dumps:
                for batch in batches(path, max(1, self.threads // _WORKERS_PER_DECODER)):
                    under_way.append(batch)
                    yield batch

        limit, whole = self.settings.max_articles, partial(work, self.settings, None)
        with (
            closing(feed()) as stream,
            closing(map_in_processes(whole, stream, self.threads)) as results,
            progress(label, limit, " articles") as bar,
        ):
            for result, tally in results:
                batch = under_way.popleft()
                self.sites[batch.path] = batch.site
                if limit and self.tally.articles + tally.articles >= limit:
                    # Done again, so that the counts stop at the last article too.
                    result, tally = work(self.settings, limit - self.tally.articles, batch)
                yield result
                self.tally.add(tally)
                bar.update(tally.articles)
                if self.tally.articles == limit:
                    break
        if not self.tally.articles:
            skipped = self.tally.skipped
            reasons = ", ".join(f"{reason}: {n}" for reason, n in sorted(skipped.items()))
            hint = " See --namespaces." * ("other_namespace" in skipped)
            raise NextwordError(
                f"There are no articles in {self.where} ({reasons or 'no pages'}).{hint}"
            )
        if any(not (self.settings.language or site.language) for site in self.sites.values()):
            log.warning("The dump names no language, so it was read as English: see --language.")

    @property
    def where(self) -> str:
        others = " or the dumps after it" * (len(self.dumps) > 1)
        return f"'{self.dumps[0]}'{others}" if self.dumps else "the input"

    def summary(self) -> dict[str, Any]:
        return self.tally.summary([self._origin(site) for site in self.sites.values()])

    def _origin(self, site: Site) -> dict[str, str | None]:
        return {
            "site": site.name,
            "wiki": site.wiki,
            "language": self.settings.language_of(site),
            "date": site.date,
            "licence": site.licence,
        }
