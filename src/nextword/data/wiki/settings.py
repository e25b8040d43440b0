"""The settings of `extract` and `facts`."""

import re
from dataclasses import field
from typing import Annotated

from nextword.base.conversion import Limits
from nextword.base.settings import BaseSettings, Count
from nextword.data.wiki.dump import Site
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
