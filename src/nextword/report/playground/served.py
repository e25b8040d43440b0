"""A model that the playground has opened, and the questions that it can answer."""

import asyncio
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import regex

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel, WordVectors
from nextword.base.progress import progress
from nextword.report.descriptions import KINDS
from nextword.report.playground.names import NameSearch
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.uses.keyboard.gaps import WindowRanker
from nextword.verbs import predict, score, vectors
from nextword.verbs.load import WordModel, holds_triple_model

Rows = list[dict[str, Any]]

# How far ahead of the last word the next is looked for, in the text as it was typed.
_SKIPPED_CHARACTERS = 40


class Served:
    """Each model has one thread, which opens it and answers its questions in turn. So the answers
    do not depend on who else is asking, and a slow model holds up no other."""

    def __init__(self, name: str, path: Path, runtime: Runtime) -> None:
        self.name, self._thread = name, ThreadPoolExecutor(1)
        self.verbs: dict[str, Callable[..., Any]] = {}
        self.details: dict[str, Any] = {}
        opener = self._open_triples if holds_triple_model(path) else self._open_words
        self.kind = self._thread.submit(opener, path, runtime).result()

    def describe(self) -> dict[str, Any]:
        about, answers = f"{self.name} {KINDS[self.kind]}", list(self.verbs)
        return dict(name=self.name, kind=self.kind, about=about, answers=answers, **self.details)

    async def ask(self, verb: str, **question: Any) -> Any:
        if verb not in self.verbs:
            raise NextwordError(f"'{self.name}' answers {', '.join(self.verbs)}, but not {verb}.")
        return await asyncio.wrap_future(self._thread.submit(self.verbs[verb], **question))

    def _open_words(self, path: Path, runtime: Runtime) -> str:
        opened = WordModel.open(path, runtime)
        if isinstance(opened.model, LanguageModel):
            self.verbs["predict"] = lambda **asked: predict.predict(
                opened, words_only=True, **asked
            )
            self.verbs["score"] = lambda text: _as_typed(text, score.score_words(opened, text))
            # The first key would otherwise wait for kernels and tables to load.
            (first, *_) = self.verbs["predict"](text="", k=1) or [{"word": ""}]
            self.verbs["predict"](text=first["word"][:1], k=1, partial=True)
        if isinstance(opened.model, WordVectors):
            self.verbs["similar"] = lambda **asked: vectors.similar(opened, **asked)
        if isinstance(opened.model, LanguageModel | WindowRanker):
            self.verbs["guess"] = lambda **asked: vectors.guess(opened, **asked)
        return opened.result.kind if opened.result else "ngram"

    def _open_triples(self, path: Path, runtime: Runtime) -> str:
        from nextword.verbs.triples.load import GraphModel
        from nextword.verbs.triples.queries import complete

        opened = GraphModel.open(open_result(path, "model"), runtime)
        self.verbs["complete"] = lambda **asked: complete(opened, **asked)
        self.verbs["names"] = NameSearch(opened.names.entities)
        entity, relation, _ = opened.names.spell(opened.facts.train[0])
        complete(opened, entity, relation, 1)
        example = {"entity": entity, "relation": relation}
        self.details = {"relations": opened.names.relations, "example": example}
        return opened.result.kind


def open_all(paths: Sequence[Path], runtime: Runtime) -> dict[str, Served]:
    """By the last part of each path, which is numbered if an earlier model has that name."""
    models: dict[str, Served] = {}
    with progress("opening", len(paths), "models") as bar:
        for path in paths:
            name, number = path.resolve().name, 1
            while name in models:
                name = f"{path.resolve().name}-{(number := number + 1)}"
            models[name] = Served(name, path, runtime)
            bar.update()
    return models


def _as_typed(text: str, words: Sequence[Mapping[str, Any]]) -> Rows:
    return [
        {"word": row["word"], "bits": -row["log_probability"] / math.log(2)}
        | {"unknown": row["unknown"], "before": before, "text": typed}
        for row, (before, typed) in zip(words, _align(text, words), strict=True)
    ]


def _align(text: str, words: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """What stands before each token, and the token as typed. A tokenizer may drop punctuation,
    and may rewrite a token, which then has no text."""
    place = 0
    for row in words:
        ahead = text[place : place + _SKIPPED_CHARACTERS + len(row["word"])]
        own = regex.escape(row["word"]).replace("'", "['’‘]").replace('"', '["“”„«»]')
        if found := regex.search(rf"(?i)(?:\A|\b|(?=\W)){own}", ahead):
            place += found.end()
        yield (ahead[: found.start()], found[0]) if found else ("", "")
