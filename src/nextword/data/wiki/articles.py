"""The articles of one batch of pages: the work that runs on every core."""

from functools import lru_cache

import msgspec

from nextword.data.wiki.dump import Batch
from nextword.data.wiki.pages import namespace_numbers, read_pages
from nextword.data.wiki.prose.passes import Renderer
from nextword.data.wiki.settings import Settings
from nextword.data.wiki.tally import Tally


class Article(msgspec.Struct):
    """`text` has a paragraph a line."""

    id: str
    title: str
    text: str
    language: str


def read_articles(
    batch: Batch, settings: Settings, limit: int | None = None
) -> tuple[list[Article], Tally]:
    """The first `limit` articles of a batch, and what became of the pages up to there."""
    language = settings.language_of(batch.site)
    renderer = _renderer(
        language, tuple(batch.site.namespaces.items()), tuple(settings.templates.items())
    )
    articles: list[Article] = []
    tally = Tally()
    for page in read_pages(batch, namespace_numbers(settings.namespaces, batch)):
        if not page.skipped and (text := renderer.prose(page.wikitext, page.title, tally)):
            articles.append(Article(page.id, page.title, text, language))
            tally.articles += 1
            if tally.articles == limit:
                break
        else:
            tally.skipped[page.skipped or "no_prose"] += 1
    return articles, tally


@lru_cache(maxsize=2)
def _renderer(
    language: str,
    namespaces: tuple[tuple[str, int], ...],
    templates: tuple[tuple[str, str | None], ...],
) -> Renderer:
    return Renderer(language, dict(namespaces), {name: rule or "" for name, rule in templates})
