"""A registered model, as `mlflow.pyfunc.load_model` opens it. MLflow holds only where it lies."""

from pathlib import Path

import msgspec
import pandas as pd

from nextword.base.errors import NextwordError
from nextword.pipeline.receipts import find_receipt
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.load import WordModel, holds_triple_model


class Pointer(msgspec.Struct):
    """The model in `folder` of `project`, for as long as its receipt has that `digest`."""

    project: str
    folder: str
    digest: str


class TextScorer:
    def __init__(self, folder: Path) -> None:
        self._opened = WordModel.open(folder, Runtime())

    def predict(self, frame: pd.DataFrame, params: object = None) -> pd.DataFrame:
        from nextword.verbs.score import score_lines

        if (missing := frame["text"].isna()).any():
            raise NextwordError(f"Row {missing.idxmax()} has no text.")
        scores = score_lines(self._opened, frame["text"])
        keys = ("log10_probability", "tokens", "oov", "perplexity")
        return pd.DataFrame({key: getattr(scores, key) for key in keys}, index=frame.index)


class TripleScorer:
    def __init__(self, folder: Path) -> None:
        from nextword.verbs.triples.load import GraphModel

        self._opened = GraphModel.open(open_result(folder, "model"), Runtime())

    def predict(self, frame: pd.DataFrame, params: object = None) -> pd.DataFrame:
        from nextword.verbs.triples.queries import score_triples

        return pd.DataFrame(score_triples(self._opened, frame), index=frame.index)


def _load_pyfunc(path: str) -> TextScorer | TripleScorer:
    """MLflow calls this. A project that was moved or copied still lies around its pointers."""
    pointer = msgspec.json.decode(Path(path).read_bytes(), type=Pointer)
    for project in (*Path(path).resolve().parents, Path(pointer.project)):
        folder = project / pointer.folder
        if (receipt := find_receipt(folder)) and receipt.digest == pointer.digest:
            return TripleScorer(folder) if holds_triple_model(folder) else TextScorer(folder)
    raise NextwordError(
        f"'{Path(pointer.project, pointer.folder)}' no longer holds this version of the model. "
        "Bring it back with `git checkout` and `dvc checkout`, or register what is there now "
        "with `nextword dashboard`."
    )
