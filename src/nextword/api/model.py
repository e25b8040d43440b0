"""A trained model, with methods named like the commands."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from nextword.api.arguments import Tabular, Where, maybe, table_source
from nextword.api.caller import as_found, methods_as_found, on_threads
from nextword.base.errors import NextwordError
from nextword.data.sources.tables.columns import Chosen, Reading
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.uses.keyboard.keyboard import Keyboard
from nextword.verbs import predict, score
from nextword.verbs.evaluate import evaluate_words
from nextword.verbs.export import export
from nextword.verbs.load import WordModel, holds_triple_model

if TYPE_CHECKING:
    from nextword.api.speech import Decoder, GivenHotwords, GivenLabels
    from nextword.verbs.triples.load import GraphModel

_PREDICTION = pd.Index(["word", "probability"])
_LINE_SCORES = ("log10_probability", "tokens", "oov", "perplexity")


@as_found()
def load(path: Where, *, threads: int | None = None, device: str = "auto") -> "Model":
    """Open a model folder or an ARPA file."""
    return Model(Path(path), Runtime.of(threads, device))


@methods_as_found
class Model:
    """A method that this kind of model cannot answer raises `NextwordError`."""

    def __init__(self, path: Path, runtime: Runtime) -> None:
        self.path, self._runtime = path, runtime
        self._of_triples = holds_triple_model(path)
        self._opened: WordModel | GraphModel = (
            _open_triples(path, runtime) if self._of_triples else WordModel.open(path, runtime)
        )
        self._result = self._opened.result

    def __repr__(self) -> str:
        return f"<nextword {self.kind} model at '{self.path}'>"

    def __fspath__(self) -> str:
        """A model serves wherever its path does, for as long as the path holds it."""
        if self._result and not self._result.is_in_place:
            raise NextwordError(f"'{self.path}' no longer holds the model that was loaded from it.")
        return str(self.path)

    @property
    def kind(self) -> str:
        return self._result.kind if self._result else "ngram"

    @property
    def settings(self) -> dict[str, Any]:
        """The settings it was trained with, including those that were chosen from the data."""
        return dict(self._result.settings) if self._result else {}

    @property
    def curve(self) -> pd.DataFrame:
        """A row for each validation during training."""
        return pd.DataFrame(self._result.json("curve") if self._result else [])

    @property
    def vocabulary(self) -> list[str]:
        return list(self._words.model.vocabulary.words)

    def evaluate(
        self,
        data: Tabular,
        split: str = "test",
        *,
        typing: bool = False,
        columns: Chosen = None,
        header: bool | None = None,
        encoding: str | None = None,
    ) -> dict[str, Any]:
        """Scores on a corpus, a graph or a table of word pairs. `typing` adds keystrokes saved."""
        if split not in ("train", "valid", "test"):
            raise NextwordError(f"There is no split '{split}': use train, valid or test.")
        source = table_source(data)
        if typing or not self._of_triples:
            reading = Reading(columns, header, encoding)
            return evaluate_words(self._words, source, split, reading, typing)
        if not isinstance(source, Path):
            raise NextwordError("A model of triples is evaluated on a graph: see `build_graph`.")
        from nextword.data.graph.stored import Graph
        from nextword.verbs.triples.evaluate import evaluate_graph

        return evaluate_graph(self._triples.result, Graph.open(source), split, self._runtime)

    def predict(
        self,
        text: str,
        k: int = 10,
        *,
        partial: bool = False,
        words_only: bool = False,
        unknown: bool = False,
        words: Where | Iterable[str] | None = None,
    ) -> pd.DataFrame:
        """The likeliest next words or, with `partial`, endings of the last word.

        `words` are the user's own: a list of them, or a file's name.
        """
        rows = predict.predict(self._words, text, k, partial, words_only, unknown, _own(words))
        return _frame(rows, _PREDICTION)

    def keyboard(
        self, *, words: Where | Iterable[str] | None = None, memory: Where | None = None
    ) -> Keyboard:
        """An object that follows a text as it is typed. `memory` is a file that one has saved."""
        running = partial(on_threads, self._runtime.threads)
        return predict.keyboard(self._words, _own(words), maybe(memory), running)

    def generate(
        self,
        text: str = "",
        sentences: int = 1,
        *,
        seed: int = 0,
        temperature: float = 1.0,
        max_words: int = 100,
    ) -> list[str]:
        """Sampled sentences that carry on from `text`."""
        return predict.generate(self._words, text, sentences, seed, temperature, max_words)

    def score(
        self,
        data: Iterable[str] | Tabular,
        *,
        lowercase: bool = False,
        columns: Chosen = None,
        header: bool | None = None,
        encoding: str | None = None,
        graph: Tabular | None = None,
    ) -> pd.DataFrame:
        """A row for each line, or for each triple. Lines are strings, or a `Path` to a file."""
        if self._of_triples or graph is not None:
            from nextword.verbs.triples.queries import score_triples

            reading = Reading(columns, header, encoding)
            model = self if graph is None else self.on(graph)
            return pd.DataFrame(score_triples(model._triples, table_source(data), reading))
        blocks: Iterable[score.LineScores]
        if isinstance(data, PathLike):
            blocks = score.score_file(self._words, Path(data), lowercase, encoding)
        else:
            lines = data.removesuffix("\n").split("\n") if isinstance(data, str) else data
            blocks = [score.score_lines(self._words, _strings(lines), lowercase)]
        frames = [pd.DataFrame({key: getattr(b, key) for key in _LINE_SCORES}) for b in blocks]
        return pd.concat(frames, ignore_index=True) if frames else self.score([])

    def rescore(
        self,
        nbest: Tabular,
        tune: Tabular | None = None,
        out: Where | None = None,
        *,
        references: Where | None = None,
        tune_references: Where | None = None,
        weights: Sequence[float] | None = None,
        lowercase: bool = False,
        columns: Chosen = None,
        header: bool | None = None,
        encoding: str | None = None,
    ) -> dict[str, Any]:
        """Reorder n-best lists. Gives word error rates, and writes the choices to `out`."""
        from nextword.verbs.speech.rescore import rescore

        return rescore(
            self._words,
            table_source(nbest),
            None if tune is None else table_source(tune),
            maybe(out),
            references=maybe(references),
            tune_references=maybe(tune_references),
            weights=weights,
            lowercase=lowercase,
            reading=Reading(columns, header, encoding),
        )

    def decode(
        self,
        emissions: Where,
        tune: Where | None = None,
        out: Where | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Transcribe a folder of CTC frames, with the command's options. For arrays: `decoder`."""
        from nextword.api.speech import decode_folder

        return decode_folder(self._words, emissions, tune, out, **options)

    def decoder(
        self,
        labels: "GivenLabels",
        *,
        weights: Sequence[float] | None = None,
        beam: int | None = None,
        hotwords: "GivenHotwords | None" = None,
    ) -> "Decoder":
        """A decoder for arrays of CTC frames, whose columns have these `labels`."""
        from nextword.api.speech import Decoder

        return Decoder(self._words, labels, weights, beam, hotwords)

    def similar(self, word: str, k: int = 10) -> pd.DataFrame:
        """The words whose vectors are nearest to `word`'s."""
        from nextword.verbs.vectors import similar

        return pd.DataFrame(similar(self._words, word, k))

    def guess(self, sentences: str | Sequence[str], k: int = 10) -> pd.DataFrame:
        """The words that best fill the blank `___`, or the unknown word, of all `sentences`."""
        from nextword.verbs.vectors import guess

        return _frame(guess(self._words, sentences, k), _PREDICTION)

    def complete(
        self,
        entity: str,
        relation: str,
        k: int = 10,
        *,
        heads: bool = False,
        new: bool = False,
        graph: Tabular | None = None,
    ) -> pd.DataFrame:
        """The likeliest tails of (entity, relation), or with `heads` the likeliest heads."""
        from nextword.verbs.triples.queries import complete

        model = self if graph is None else self.on(graph)
        return pd.DataFrame(complete(model._triples, entity, relation, k, heads, new))

    def on(self, graph: Tabular) -> "Model":
        """A `path-net` or `rules` that completes and scores from the facts of another graph."""
        from nextword.verbs.triples.elsewhere import with_graph

        other = copy(self)
        other._opened = with_graph(self._triples, table_source(graph))
        return other

    def export(self, out: Where) -> None:
        """Write an ARPA file (.arpa) or word vectors (.vec, .bin)."""
        export(self._words, Path(out))

    @property
    def _words(self) -> WordModel:
        if not isinstance(self._opened, WordModel):
            raise NextwordError(
                f"'{self.path}' is a model of triples, where one of words is needed."
            )
        return self._opened

    @property
    def _triples(self) -> "GraphModel":
        if isinstance(self._opened, WordModel):
            raise NextwordError(
                f"'{self.path}' is a model of words, where one of triples is needed."
            )
        return self._opened


def _open_triples(path: Path, runtime: Runtime) -> "GraphModel":
    from nextword.verbs.triples.load import GraphModel

    return GraphModel.open(open_result(path, "model"), runtime)


def _own(words: Where | Iterable[str] | None) -> predict.OwnWords | None:
    return Path(words) if isinstance(words, str) else words


def _frame(rows: Sequence[Mapping[str, Any]], columns: "pd.Index[str]") -> pd.DataFrame:
    """A frame that has its columns even with no rows."""
    return pd.DataFrame([tuple(row.values()) for row in rows], columns=columns)


def _strings(lines: Iterable[object]) -> Iterable[str]:
    if isinstance(lines, pd.DataFrame):
        raise NextwordError("To score a frame's text, give its column, such as frame['text'].")
    for number, line in enumerate(lines):
        if not isinstance(line, str):
            raise NextwordError(f"Item {number} is {line!r}, where a line of text is needed.")
        yield line
