"""The commands that make one n-gram model of other models."""

import argparse
from pathlib import Path

from nextword.cli.models import describe
from nextword.cli.options import Arguments, Commands, add_command, count, runtime_of, settings_of


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "merge", _merge, "interpolate n-gram models and ARPA files into one",
        output="DIR", settings=True,
    )  # fmt: skip
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    weights = parser.add_mutually_exclusive_group(required=True)
    weights.add_argument(
        "--corpus", type=Path, metavar="DIR", help="fit the weights on its validation split"
    )
    weights.add_argument(
        "--weights", type=float, nargs="+", metavar="W", help="one a model, adding up to 1"
    )

    parser = add_command(
        commands, "prune", _prune, "shrink an n-gram model or an ARPA file",
        output="DIR", settings=True,
    )  # fmt: skip
    parser.add_argument("model", type=Path, help="a model folder or an ARPA file")
    _add_limit(parser)
    parser.add_argument(
        "--vocab", type=Path, metavar="FILE", help="keep only the words of this list or model"
    )

    parser = add_command(
        commands, "distill", _distill, "make an n-gram model of any language model",
        output="DIR", settings=True,
    )  # fmt: skip
    parser.add_argument("teacher", type=Path, help="a model folder or an ARPA file")
    parser.add_argument("corpus", type=Path, help="text for it to read, of the same vocabulary")
    _add_limit(parser)


def _add_limit(parser: argparse.ArgumentParser) -> None:
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--ngrams", type=count, metavar="N", help="of all orders together")
    limit.add_argument("--size", metavar="SIZE", help="of the exported ARPA file, such as 20M")


def _merge(args: Arguments) -> None:
    from nextword.verbs.train import train

    settings, runtime = settings_of(args, "weights"), runtime_of(args)
    describe(args, train("merge", args.corpus, args.output, settings, runtime, bases=args.models))


def _prune(args: Arguments) -> None:
    from nextword.verbs.train import train

    settings, runtime = settings_of(args, "ngrams", "size"), runtime_of(args)
    bases, vocab = [args.model], args.vocab
    describe(args, train("prune", None, args.output, settings, runtime, bases=bases, vocab=vocab))


def _distill(args: Arguments) -> None:
    from nextword.verbs.train import train

    settings, runtime = settings_of(args, "ngrams", "size"), runtime_of(args)
    bases = [args.teacher]
    describe(args, train("distill", args.corpus, args.output, settings, runtime, bases=bases))
