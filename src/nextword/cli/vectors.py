"""The commands that use word vectors."""

from pathlib import Path

from nextword.cli.options import Arguments, Commands, add_command, count, open_words, show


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


def _similar(args: Arguments) -> None:
    from nextword.verbs.vectors import similar

    show(args, similar(open_words(args), args.word, args.k))


def _guess(args: Arguments) -> None:
    from nextword.verbs.vectors import guess

    show(args, guess(open_words(args), args.sentences, args.k))


def _map(args: Arguments) -> None:
    from nextword.report.vectors.section import write_map

    write_map(open_words(args), args.output, args.words)
    show(args, {"file": str(args.output)})
