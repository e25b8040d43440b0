"""What each rule does: one call into the package.

Each function imports what it needs in its own body, since those imports are followed to find the
source that goes into its fingerprint.
"""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from nextword.base.settings import parse_settings
from nextword.store.results import building, open_result
from nextword.store.runtime import Runtime

ARTICLES = "articles.jsonl"


@dataclass(frozen=True)
class Work:
    """`inputs` are listed by role. `keep` is a folder that outlives a kill, and not a success."""

    out: Path
    settings: dict[str, Any]
    inputs: dict[str, list[Path]]
    runtime: Runtime
    keep: Path
    on_point: Callable[[dict[str, float]], None]
    # Speeds that the step measured. They go to its timing file.
    figures: dict[str, float] = field(default_factory=dict)

    def all(self, role: str) -> list[Path]:
        return self.inputs.get(role, [])

    def optional(self, role: str) -> Path | None:
        return next(iter(self.all(role)), None)

    def one(self, role: str) -> Path:
        return self.inputs[role][0]


def fetch(work: Work) -> None:
    from nextword.data.sources import download
    from nextword.data.sources.source_file import SourceFile

    part = msgspec.convert(work.settings, SourceFile)
    with building(work.out, "download", "download", {}) as draft:
        download.fetch(part, draft.path / part.name, work.keep)


def extract(work: Work) -> None:
    from nextword.data.wiki.extract import Settings, extract

    settings = parse_settings(Settings, work.settings)
    with building(work.out, "articles", "articles", work.settings) as draft:
        draft.details = extract(work.all("source"), draft.path / ARTICLES, settings, work.runtime)


def tokenize(work: Work) -> None:
    from nextword.data.corpus.settings import Settings
    from nextword.verbs.corpus import build_shard

    settings = parse_settings(Settings, work.settings)
    held_out = work.all("valid"), work.all("test")
    vocab = work.optional("vocab")
    build_shard(work.all("source"), work.out, settings, work.runtime, *held_out, vocab)


def corpus(work: Work) -> None:
    from nextword.data.corpus.settings import Settings
    from nextword.verbs.corpus import build_corpus, gather_shards

    settings, vocab = parse_settings(Settings, work.settings), work.optional("vocab")
    if work.all("parts"):
        gather_shards(work.all("parts"), work.out, settings, work.runtime, vocab)
    else:
        held_out = work.all("valid"), work.all("test")
        build_corpus(work.all("source"), work.out, settings, work.runtime, *held_out, vocab)


def graph(work: Work) -> None:
    from nextword.data.graph import family
    from nextword.data.graph.build import Settings, build_graph

    settings, files = parse_settings(Settings, work.settings), work.all("source")
    if len(files) < 2:
        build_graph(files[0].resolve() if files else family.NAME, work.out, settings)
        return
    with tempfile.TemporaryDirectory() as splits:
        for file in files:
            Path(splits, file.name).symlink_to(file.resolve())
        build_graph(Path(splits), work.out, settings)


def tree(work: Work) -> None:
    from nextword.verbs.trees import build_tree

    settings = dict(work.settings)
    kind = settings.pop("kind")
    build_tree(kind, work.one("data"), work.out, settings, work.runtime, work.optional("from"))


def train(work: Work) -> None:
    from nextword.verbs.train import train

    settings = dict(work.settings)
    kind = settings.pop("kind")
    built_on = work.optional("tree"), work.all("from")
    train(
        kind,
        work.one("data"),
        work.out,
        settings,
        work.runtime,
        *built_on,
        work.on_point,
        work.keep,
    )


def score(work: Work) -> None:
    from nextword.report.measure import Settings, measure

    word_sets = {"word_sets": list(map(str, work.all("word_sets")))}
    settings = parse_settings(Settings, work.settings | word_sets)
    speeds = measure(work.one("model"), work.one("data"), work.out, settings, work.runtime)
    work.figures.update(speeds)


def rescore(work: Work) -> None:
    from nextword.verbs.rescore import rescore

    lists = work.one("nbest"), work.one("tune")
    with building(work.out, "rescoring", "rescoring", work.settings) as draft:
        chosen = draft.path / "transcripts.txt"
        draft.details = rescore(work.one("model"), *lists, chosen, work.runtime, **work.settings)


def report(work: Work) -> None:
    from nextword.pipeline.layout import REPORTS
    from nextword.pipeline.timings import read_timing
    from nextword.report.entries import Entry
    from nextword.report.publish import publish
    from nextword.store.replace import replacing_file, replacing_folder

    entries = []
    for model, data, scores in zip(*map(work.all, ("models", "data", "scores")), strict=True):
        timings = read_timing(scores).figures | {
            "train_seconds": read_timing(model).figures.get("seconds", 0.0)
        }
        entries.append(Entry(model.name, model, data, scores, timings))
    rescorings = {path.name: open_result(path).details for path in work.all("rescorings")}
    with building(work.out, "report", "report", {}) as draft:
        publish(entries, draft.path, rescorings)
        for made in draft.path.iterdir():
            if made.is_dir():
                with replacing_folder(REPORTS / made.name) as copy:
                    shutil.copytree(made, copy, dirs_exist_ok=True)
            else:
                with replacing_file(REPORTS / made.name) as copy:
                    shutil.copyfile(made, copy)
