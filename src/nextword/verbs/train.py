"""Training a model of any kind into a result folder."""

import hashlib
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError
from nextword.base.learner import Curve, Learner, Logger
from nextword.data.corpus.leaks import learn_from
from nextword.data.corpus.sketch import inherit_sketches
from nextword.data.corpus.stored import Corpus
from nextword.store.job import Job
from nextword.store.replace import beside
from nextword.store.results import DESCRIPTION, Draft, Result, building, open_result
from nextword.store.runtime import Runtime
from nextword.verbs.kinds import find_kind
from nextword.verbs.load import load_model


def train(
    kind: str,
    data: Path | None,
    out: Path,
    settings: Mapping[str, Any] | None = None,
    runtime: Runtime | None = None,
    tree: Path | None = None,
    bases: Sequence[Path] = (),
    logger: Logger | None = None,
    checkpoints: Path | None = None,
    vocab: Path | None = None,
) -> Result:
    """Train on the corpus or graph in `data`. Run again after a kill, it resumes.

    `checkpoints` is a folder of this run's own, removed at the end; by default it is beside `out`.
    `vocab` lists the words that `prune` keeps.
    """
    entry, runtime = find_kind(kind), runtime or Runtime()
    values = entry.settings(settings or {}).as_dict()
    if tree and not entry.tree:
        raise NextwordError(f"'{kind}' takes no tree: `hlbl` and `nplm` do.")
    if bases and not entry.bases:
        raise NextwordError(f"'{kind}' is not built on another model: leave out --from.")
    if vocab and not entry.vocab:
        raise NextwordError(f"'{kind}' takes no list of words: `prune` and `corpus` do.")
    if data is None and entry.needs_data == "always":
        raise NextwordError(f"'{kind}' needs a {entry.data} to learn from.")
    source = open_result(data, entry.data) if data and entry.needs_data != "never" else None
    # The data that its tree and its bases must share a vocabulary with.
    shared = source if entry.needs_data == "always" else None
    inputs = [*filter(None, [data, *bases, tree, vocab])]
    owned = checkpoints or beside(out, "checkpoints")
    checkpoints = checkpoints or owned / _identity(kind, values, inputs)
    with building(out, "model", kind, values, inputs) as draft:
        recipe = _Recipe(
            kind,
            source and _open_data(source),
            values,
            _matching(open_result(tree, "tree"), shared) if tree else None,
            tuple(_open_base(base, shared, draft, runtime) for base in bases),
            vocab,
        )
        if source is None:
            inherit_sketches(recipe.bases, draft)
        elif entry.data == "corpus":
            parents = [*recipe.bases, *filter(None, [recipe.tree])]
            trains = kind not in ("mix", "merge")
            recipe = replace(recipe, data=learn_from(recipe.data, parents, draft, trains))
        if runtime.devices > 1 and not entry.ngram:
            from nextword.training.processes import run_ranks

            shares = _shares(runtime)
            work = partial(_build_as_rank, recipe, shares, checkpoints, draft)
            vars(draft).update(vars(run_ranks([own.device for own in shares], work, logger)))
        else:
            ModelBuilder(runtime, checkpoints, logger).build(recipe, draft)
    shutil.rmtree(owned, ignore_errors=True)
    return open_result(out)


@dataclass(frozen=True)
class _Recipe:
    """One model to be trained."""

    kind: str
    data: Any
    settings: Mapping[str, Any]
    tree: Result | None = None
    bases: tuple[Result, ...] = ()
    vocab: Path | None = None


@dataclass
class ModelBuilder:
    """The `Services` of one model. Each run of the loop has a checkpoint of its own."""

    runtime: Runtime
    checkpoints: Path
    logger: Logger | None = None
    label: str = ""
    runs: int = 0
    curve: Curve = field(default_factory=list)

    def build(self, recipe: _Recipe, draft: Draft) -> None:
        entry, self.label = find_kind(recipe.kind), recipe.kind
        module, settings = entry.imported(), entry.settings(recipe.settings)
        draft.settings = settings.as_dict()
        inputs = recipe.tree, recipe.bases, recipe.vocab
        job = Job(draft, self.runtime, self, *inputs, self.checkpoints)
        if entry.data == "graph":
            from nextword.verbs.triples.train import train_triples

            train_triples(module, recipe.data, settings, job)
        elif entry.needs_data != "always":
            module.train(recipe.data, settings, job)
        else:
            draft.save_vocabulary(recipe.data.vocabulary)
            draft.save_array("counts", recipe.data.counts)
            draft.details["tokenizer"] = recipe.data.tokenizer
            module.train(recipe.data, settings, job)
        draft.save_json("curve", self.curve)

    def fit(self, learner: Learner, stage: str | None = None) -> Curve:
        from nextword.training.loop import fit

        self.runs += 1
        checkpoint = self.checkpoints / f"{self.runs}.pt"
        if stage is not None:
            return fit(learner, self.runtime, None, checkpoint, f"{self.label}, {stage}")
        self.curve = fit(learner, self.runtime, self.logger, checkpoint, self.label)
        return self.curve

    def load(self, result: Result) -> Any:
        return load_model(result, self.runtime)

    def train_submodel(
        self, kind: str, data: Any, settings: Mapping[str, Any], draft: Draft
    ) -> Result:
        self.runs += 1
        out = draft.next_submodel()
        with building(out, "model", kind, settings) as own:
            builder = ModelBuilder(self.runtime, self.checkpoints / str(self.runs))
            builder.build(_Recipe(kind, data, settings), own)
        return open_result(out)


def _open_data(source: Result) -> Any:
    if source.type == "corpus":
        return Corpus(source)
    from nextword.data.graph.stored import Graph

    return Graph.open(source.path)


def _matching(result: Result, source: Result | None) -> Result:
    if source is None or source.type != "corpus":
        return result
    if result.details.get("vocabulary") != source.details["vocabulary"]:
        raise NextwordError(
            f"'{result.path}' and '{source.path}' have different vocabularies: "
            "build both from corpora that share one (`nextword corpus --vocab`)."
        )
    return result


def _open_base(path: Path, source: Result | None, draft: Draft, runtime: Runtime) -> Result:
    """A model to build on. An ARPA file becomes a model folder, until `draft` is done."""
    if (source and source.type == "graph") or not path.is_file():
        return _matching(open_result(path, "model"), source)
    from nextword.verbs.stored_arpa import store_arpa

    folder = Path(tempfile.mkdtemp(dir=draft.path.parent))
    stored = store_arpa(path, folder / "model", runtime, source.vocabulary if source else None)
    named = _matching(replace(stored, path=path), source)
    # Another process opens a base by its path.
    return stored if runtime.devices > 1 else named


def _identity(kind: str, settings: Mapping[str, Any], inputs: Sequence[Path]) -> str:
    """Changes whenever a checkpoint could no longer be trusted."""
    files = [path / DESCRIPTION if path.is_dir() else path for path in inputs]
    files.append(Path(find_kind(kind).imported().__file__ or ""))
    stamps = [(str(file.resolve()), file.stat().st_mtime_ns) for file in files if file.exists()]
    return hashlib.sha256(repr((kind, settings, stamps)).encode()).hexdigest()[:12]


def _shares(runtime: Runtime) -> list[Runtime]:
    """What each of several processes may use."""
    import torch

    device, count = runtime.use_torch(), runtime.devices
    share = replace(
        runtime, threads=max(1, runtime.threads // count), memory=runtime.memory // count
    )
    if device.type == "cpu":
        return [replace(share, device="cpu")] * count
    first = device.index or 0
    if first + count > torch.cuda.device_count():
        raise NextwordError(f"There are not {count} GPUs here: lower --devices.")
    return [replace(share, device=f"cuda:{first + rank}") for rank in range(count)]


def _build_as_rank(
    recipe: _Recipe,
    shares: Sequence[Runtime],
    checkpoints: Path,
    draft: Draft,
    rank: int,
    logger: Logger | None,
) -> Draft:
    """Only rank 0 writes into `draft`. The others' files go when its scratch folder does."""
    own = Draft(Path(tempfile.mkdtemp(dir=draft.path.parent)), {}) if rank else draft
    ModelBuilder(shares[rank], checkpoints, logger).build(recipe, own)
    return own
