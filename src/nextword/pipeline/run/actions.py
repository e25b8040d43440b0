"""What each rule does: one call into the package.

Each function imports what it needs in its own body, since those imports are followed to find the
source that goes into its fingerprint.
"""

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
FACTS = "facts.tsv"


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


def facts(args: StepArguments) -> None:
    from nextword.data.wiki.settings import Settings
    from nextword.verbs.triples.facts import write_facts

    settings = parse_settings(Settings, args.settings)
    with building(args.out, "facts", "facts", args.settings) as draft:
        draft.details = write_facts(args.all("source"), draft.path / FACTS, settings, args.runtime)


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

    train(
        args.settings.pop("kind"),
        args.optional("data"),
        args.out,
        args.settings,
        args.runtime,
        args.optional("tree"),
        args.all("from"),
        args.on_point,
        args.keep,
        vocab=args.optional("vocab"),
    )


def imported(args: StepArguments) -> None:
    from nextword.pipeline.run.imported import import_model

    import_model(args.one("source"), args.settings["data"], args.out, args.runtime)


def score(args: StepArguments) -> None:
    from nextword.report.measure import measure
    from nextword.report.settings import Settings

    word_sets = {"word_sets": list(map(str, args.all("word_sets")))}
    guest, data = args.settings.pop("guest", False), args.optional("data")
    settings = parse_settings(Settings, args.settings | word_sets)
    model, seen = args.one("model"), args.all("seen")
    args.figures.update(measure(model, data, args.out, settings, args.runtime, guest, seen))


def rescore(args: StepArguments) -> None:
    from nextword.data.sources.tables.columns import Reading
    from nextword.verbs.speech.rescore import rescore

    lists = args.one("nbest"), args.one("tune")
    options = dict(args.settings)
    options["reading"] = Reading(*map(options.pop, ("columns", "header", "encoding")))
    with building(args.out, "rescoring", "rescoring", args.settings) as draft:
        chosen = draft.path / "transcripts.txt"
        draft.details = rescore(args.one("model"), *lists, chosen, args.runtime, **options)


def decode(args: StepArguments) -> None:
    from nextword.verbs.speech.decode import decode

    frames, hotwords = (args.one("emissions"), args.optional("tune")), args.optional("hotwords")
    with building(args.out, "decoding", "decoding", args.settings) as draft:
        model, heard = args.one("model"), draft.path / "transcripts.txt"
        draft.details = decode(
            model, *frames, heard, args.runtime, hotwords=hotwords, **args.settings
        )


def export(args: StepArguments) -> None:
    from nextword.verbs.export import export
    from nextword.verbs.load import WordModel

    with building(args.out, "exports", "exports", args.settings) as draft:
        for name, model in zip(args.settings["files"], args.all("models"), strict=True):
            export(WordModel.open(model, args.runtime), draft.path / name)


def report(args: StepArguments) -> None:
    from nextword.pipeline.run.report import write_report

    speech = ({p.name: open_result(p).details for p in args.all(r)} for r in ("rescore", "decode"))
    write_report(args.settings["rows"], args.out, *speech)
