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
class StepArguments:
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


def fetch(args: StepArguments) -> None:
    from nextword.data.sources import download
    from nextword.data.sources.source_file import SourceFile

    part = msgspec.convert(args.settings, SourceFile)
    with building(args.out, "download", "download", {}) as draft:
        download.fetch(part, draft.path / part.name, args.keep)


def extract(args: StepArguments) -> None:
    from nextword.data.wiki.extract import Settings, extract

    settings = parse_settings(Settings, args.settings)
    with building(args.out, "articles", "articles", args.settings) as draft:
        draft.details = extract(args.all("source"), draft.path / ARTICLES, settings, args.runtime)


def tokenize(args: StepArguments) -> None:
    from nextword.data.corpus.settings import Settings
    from nextword.verbs.corpus import build_shard

    settings = parse_settings(Settings, args.settings)
    held_out = args.all("valid"), args.all("test")
    vocab = args.all("vocab")
    build_shard(args.all("source"), args.out, settings, args.runtime, *held_out, vocab)


def corpus(args: StepArguments) -> None:
    from nextword.data.corpus.settings import Settings
    from nextword.verbs.corpus import build_corpus, gather_shards

    settings, vocab = parse_settings(Settings, args.settings), args.all("vocab")
    if args.all("shards"):
        gather_shards(args.all("shards"), args.out, settings, args.runtime, vocab)
    else:
        held_out = args.all("valid"), args.all("test")
        build_corpus(args.all("source"), args.out, settings, args.runtime, *held_out, vocab)


def graph(args: StepArguments) -> None:
    from nextword.data.graph import family
    from nextword.data.graph.build import Settings, build_graph

    settings, files = parse_settings(Settings, args.settings), args.all("source")
    if len(files) < 2:
        build_graph(files[0].resolve() if files else family.NAME, args.out, settings)
        return
    with tempfile.TemporaryDirectory() as splits:
        for file in files:
            Path(splits, file.name).symlink_to(file.resolve())
        build_graph(Path(splits), args.out, settings)


def tree(args: StepArguments) -> None:
    from nextword.verbs.trees import build_tree

    kind, data = args.settings.pop("kind"), args.one("data")
    build_tree(kind, data, args.out, args.settings, args.runtime, args.optional("from"))


def train(args: StepArguments) -> None:
    from nextword.verbs.train import train

    kind, data = args.settings.pop("kind"), args.one("data")
    built_on = args.optional("tree"), args.all("from")
    train(kind, data, args.out, args.settings, args.runtime, *built_on, args.on_point, args.keep)


def score(args: StepArguments) -> None:
    from nextword.report.measure import Settings, measure

    word_sets = {"word_sets": list(map(str, args.all("word_sets")))}
    settings = parse_settings(Settings, args.settings | word_sets)
    speeds = measure(args.one("model"), args.one("data"), args.out, settings, args.runtime)
    args.figures.update(speeds)


def rescore(args: StepArguments) -> None:
    from nextword.data.sources.tables.columns import Reading
    from nextword.verbs.rescore import rescore

    lists = args.one("nbest"), args.one("tune")
    options = dict(args.settings)
    options["reading"] = Reading(*map(options.pop, ("columns", "header", "encoding")))
    with building(args.out, "rescoring", "rescoring", args.settings) as draft:
        chosen = draft.path / "transcripts.txt"
        draft.details = rescore(args.one("model"), *lists, chosen, args.runtime, **options)


def report(args: StepArguments) -> None:
    from nextword.pipeline.layout import REPORTS
    from nextword.pipeline.timings import read_timing
    from nextword.report.entries import Entry
    from nextword.report.publish import publish
    from nextword.store.replace import replacing_file, replacing_folder

    entries = []
    for model, data, scores in zip(*map(args.all, ("models", "data", "scores")), strict=True):
        timings = read_timing(scores).figures | {
            "train_seconds": read_timing(model).figures.get("seconds", 0.0)
        }
        entries.append(Entry(model.name, model, data, scores, timings))
    rescorings = {path.name: open_result(path).details for path in args.all("rescorings")}
    with building(args.out, "report", "report", {}) as draft:
        publish(entries, draft.path, rescorings)
        for made in draft.path.iterdir():
            if made.is_dir():
                with replacing_folder(REPORTS / made.name) as copy:
                    shutil.copytree(made, copy, dirs_exist_ok=True)
            else:
                with replacing_file(REPORTS / made.name) as copy:
                    shutil.copyfile(made, copy)
