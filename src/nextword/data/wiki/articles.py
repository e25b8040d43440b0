"""The articles of one batch of pages: the work that runs on every core."""

import re
from dataclasses import field
from functools import lru_cache
from typing import Annotated

import msgspec

from nextword.base.conversion import Limits
from nextword.base.settings import BaseSettings, Count
from nextword.data.wiki.dump import Batch, Site
from nextword.data.wiki.pages import namespace_numbers, read_pages
from nextword.data.wiki.prose.passes import Renderer
from nextword.data.wiki.tally import Tally
from nextword.data.wiki.templates.rules import compile_rule


class Settings(BaseSettings):
    # A code such as de or zh. By default the dump says.
    language: str | None = None
    # Stop after this many articles.
    max_articles: Count | None = None
    # The namespaces whose pages are articles, by number or by name, such as [0, Page].
    namespaces: Annotated[tuple[int | str, ...], Limits(min_length=1)] = (0,)
    # More rules for templates, by name, such as `höhe: $1 m`. They overrule the built-in ones.
    templates: dict[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.language is not None and not re.fullmatch(r"[a-z]+(-\w+)*", self.language):
            raise ValueError(f"'{self.language}' is not a language code, such as de or zh.")
        for name, rule in self.templates.items():
            try:
                compile_rule(rule or "")
            except ValueError as error:
                raise ValueError(f"in the rule for the template '{name}', {error}.") from None

    def language_of(self, site: Site) -> str:
        return self.language or site.language or "en"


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
