"""Opening a model of any kind, or an ARPA file."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel
from nextword.store.results import Result, describe, open_result
from nextword.store.runtime import Runtime
from nextword.verbs.kinds import find_kind

if TYPE_CHECKING:
    from nextword.data.text.encode import TextEncoder
    from nextword.ngram.spelling import Spelling


def load_model(result: Result, runtime: Runtime) -> Any:
    """The model in `result`: it follows one or two of the protocols in `base.models`."""
    submodels = [load_model(submodel, runtime) for submodel in result.submodels]
    kind = find_kind(result.kind).imported()
    if "torch" not in sys.modules:
        return kind.load(result, runtime, *submodels)
    from nextword.store.weights import OwnGenerator

    with OwnGenerator():
        return kind.load(result, runtime, *submodels)


def holds_triple_model(path: Path) -> bool:
    return path.is_dir() and find_kind(describe(path, "model").kind).data == "graph"


@dataclass(frozen=True)
class WordModel:
    """A model of words, with the tokenizer of its corpus. An ARPA file has no `result`."""

    path: Path
    model: Any
    result: Result | None
    runtime: Runtime

    @classmethod
    def open(cls, path: Path, runtime: Runtime) -> "WordModel":
        if path.exists() and not path.is_dir():
            from nextword.ngram.arpa.reader import read_arpa

            return cls(path, read_arpa(path, runtime), None, runtime)
        if holds_triple_model(path):
            raise NextwordError(f"'{path}' is a model of triples, where one of words is needed.")
        result = open_result(path, "model")
        return cls(path, load_model(result, runtime), result, runtime)

    @property
    def language_model(self) -> LanguageModel:
        if not isinstance(self.model, LanguageModel):
            raise NextwordError(
                f"'{self.path}' has word vectors but no probabilities: "
                "use `similar` or `guess`, or train a language model such as `nplm`."
            )
        return self.model

    @cached_property
    def encoder(self) -> "TextEncoder":
        from nextword.data.text.encode import TextEncoder

        tokenizer = self.result.details["tokenizer"] if self.result else None
        return TextEncoder(self.model.vocabulary, tokenizer, self.runtime.threads)

    @property
    def charges_spelling(self) -> bool:
        """Tokenized text and other tools' files keep KenLM's convention, of `<unk>` as a word."""
        if self.model.vocabulary.is_open:
            return False
        if self.result is None:
            return bool(self.model.of_raw_text)
        return self.result.details.get("of_raw_text") or not self.encoder.tokenizer.tokenized

    @cached_property
    def spelling(self) -> "Spelling":
        from nextword.ngram.spelling import Spelling

        return Spelling(self.model.vocabulary)
