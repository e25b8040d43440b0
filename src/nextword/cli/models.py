"""The commands that make, measure and export a model of any kind."""

from pathlib import Path
from typing import TYPE_CHECKING

from nextword.cli.options import (
    Arguments,
    Commands,
    add_command,
    add_reading,
    count,
    open_words,
    reading_of,
    runtime_of,
    settings_of,
    show,
)

if TYPE_CHECKING:
    from nextword.store.results import Result


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "train", _train, "train a model on a corpus or graph", output="DIR", settings=True
    )
    parser.add_argument(
        "kind",
        help="on a corpus: ngram, nplm, lbl, lstm, transformer, serial, hlbl, window, skipgram; "
        "on a graph: family-net, complex, rules, path-net, plausibility",
    )
    parser.add_argument("data", type=Path, help="a folder made by `corpus` or `graph`")
    parser.add_argument("--tree", type=Path, metavar="DIR", help="the tree of hlbl or nplm")
    parser.add_argument(
        "--from",
        dest="bases",
        type=Path,
        action="append",
        default=[],
        metavar="MODEL",
        help="a trained network to go on from, or the model that serial or plausibility builds on",
    )
    parser.add_argument(
        "--devices", type=count, default=1, metavar="N", help="GPUs or processes to train on"
    )

    parser = add_command(
        commands, "mix", _mix, "mix models, with weights fitted on the validation split",
        output="DIR", settings=True,
    )  # fmt: skip
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    data = parser.add_mutually_exclusive_group(required=True)
    data.add_argument("--corpus", type=Path, metavar="DIR", help="for language models")
    data.add_argument("--graph", type=Path, metavar="DIR", help="for triple models")
    parser.add_argument("--cache", action="store_true", help="add a cache of recent words")

    parser = add_command(commands, "evaluate", _evaluate, "measure a model on held-out data")
    parser.add_argument("model", type=Path, help="a model folder or an ARPA file")
    parser.add_argument("data", type=Path, help="a corpus, a graph, or a file of word pairs")
    parser.add_argument("--split", choices=["train", "valid", "test"], default="test")
    parser.add_argument("--typing", action="store_true", help="add the keystrokes that it saves")
    add_reading(parser, "WORD1,WORD2,RATING")

    parser = add_command(
        commands, "export", _export, "write an ARPA file (.arpa) or word vectors (.vec, .bin)",
        output="FILE",
    )  # fmt: skip
    parser.add_argument("model", type=Path)


def _train(args: Arguments) -> None:
    from nextword.verbs.train import train

    settings, runtime = settings_of(args), runtime_of(args)
    describe(
        args, train(args.kind, args.data, args.output, settings, runtime, args.tree, args.bases)
    )


def _mix(args: Arguments) -> None:
    from nextword.verbs.train import train

    kind, data = ("mix", args.corpus) if args.corpus else ("triple-mix", args.graph)
    settings = settings_of(args, "cache")
    describe(args, train(kind, data, args.output, settings, runtime_of(args), bases=args.models))


def describe(args: Arguments, model: "Result") -> None:
    hidden = ("vocabulary", "tokenizer", "sketch")
    details = {k: v for k, v in model.details.items() if k not in hidden}
    summary = {"model": str(model.path), "kind": model.kind, "bytes": model.size}
    show(args, summary | details | {"settings": model.settings})


def _evaluate(args: Arguments) -> None:
    from nextword.verbs.evaluate import evaluate

    options = runtime_of(args), reading_of(args), args.typing
    show(args, evaluate(args.model, args.data, args.split, *options))


def _export(args: Arguments) -> None:
    from nextword.verbs.export import export

    show(args, export(open_words(args), args.output))
