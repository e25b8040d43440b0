"""The commands that use word vectors."""

from pathlib import Path
from typing import TYPE_CHECKING

from nextword.cli.options import Arguments, Commands, add_command, count, runtime_of, show

if TYPE_CHECKING:
    from nextword.tasks.load import WordModel


def register(commands: Commands) -> None:
    parser = add_command(commands, "similar", _similar, "list the words nearest to a word")
    parser.add_argument("model", type=Path, help="a model with word vectors")
    parser.add_argument("word")
    parser.add_argument("-k", type=count, default=10, help="how many words (default 10)")

    parser = add_command(commands, "guess", _guess, "guess a missing or unknown word from context")
    parser.add_argument("model", type=Path, help="a window model or a language model")
    parser.add_argument(
        "sentences",
        nargs="+",
        metavar="SENTENCE",
        help="in quotes, with ___ or an unknown word in place of the word to guess",
    )
    parser.add_argument("-k", type=count, default=10, help="how many words (default 10)")

    parser = add_command(
        commands, "map", _map, "draw the commonest words as a page (.html) or a picture (.png)",
        output="FILE",
    )  # fmt: skip
    parser.add_argument("model", type=Path, help="a model with word vectors")
    parser.add_argument("--words", type=count, default=2500, metavar="N", help="default 2500")


def _open(args: Arguments) -> "WordModel":
    from nextword.tasks.load import WordModel

    return WordModel.open(args.model, runtime_of(args))


def _similar(args: Arguments) -> None:
    from nextword.tasks.vectors import similar

    opened = _open(args)
    show(args, similar(opened.model, args.word, args.k, opened.encoder))


def _guess(args: Arguments) -> None:
    from nextword.tasks.vectors import guess

    opened = _open(args)
    counts = opened.result.array("counts") if opened.result else None
    show(args, guess(opened.model, opened.encoder, args.sentences, args.k, counts))


def _map(args: Arguments) -> None:
    from nextword.report.vectors import write_map

    write_map(_open(args), args.output, args.words)
    show(args, {"file": str(args.output)})
