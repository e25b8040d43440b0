"""The commands that put a language model to work."""

import sys
from itertools import compress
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
    show,
)
from nextword.cli.triples import TRIPLE_COLUMNS, add_other_graph, open_triples

if TYPE_CHECKING:
    from nextword.verbs.score import LineScores

_MODEL = "a model folder or an ARPA file"


def register(commands: Commands) -> None:
    parser = add_command(commands, "predict", _predict, "list the likeliest next words")
    parser.add_argument("model", type=Path, help=_MODEL)
    parser.add_argument("text", help="raw text, which may be empty")
    parser.add_argument("-k", type=count, default=10, help="how many (default: 10)")
    parser.add_argument("--partial", action="store_true", help="complete the text's last word")
    parser.add_argument(
        "--words-only", action="store_true", help="hide </s>, the end of a sentence"
    )
    parser.add_argument("--unknown", action="store_true", help="show <unk>, any unknown word")
    parser.add_argument("--words", type=Path, metavar="FILE", help="your own words, one a line")

    parser = add_command(commands, "generate", _generate, "sample sentences")
    parser.add_argument("model", type=Path, help=_MODEL)
    parser.add_argument("text", nargs="?", default="", help="text to carry on from")
    parser.add_argument(
        "-n", "--sentences", type=count, default=1, metavar="N", help="one after another"
    )
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--temperature", type=float, default=1.0, help="lower is more cautious")
    parser.add_argument("--max-words", type=count, default=100, metavar="N", help="a sentence")

    parser = add_command(commands, "score", _score, "score each line of a text, or each triple")
    parser.add_argument("model", type=Path, help=_MODEL)
    parser.add_argument("file", type=Path, nargs="?", default=Path("-"), help="default: stdin")
    parser.add_argument(
        "--max-perplexity", type=float, metavar="P", help="print the lines that score P or less"
    )
    parser.add_argument(
        "--lowercase", action="store_true", help="lower the text's case for the model"
    )
    add_reading(parser, TRIPLE_COLUMNS)
    add_other_graph(parser)


def _predict(args: Arguments) -> None:
    from nextword.verbs.predict import predict

    options = args.partial, args.words_only, args.unknown, args.words
    rows = predict(open_words(args), args.text, args.k, *options)
    if not rows:
        print("The model knows no word that fits.", file=sys.stderr)
    show(args, rows)


def _generate(args: Arguments) -> None:
    from nextword.verbs.predict import generate

    lines = generate(
        open_words(args), args.text, args.sentences, args.seed, args.temperature, args.max_words
    )
    if args.json:
        show(args, [{"text": line} for line in lines])
    else:
        print(*lines, sep="\n")


def _score(args: Arguments) -> None:
    from nextword.verbs.load import holds_triple_model
    from nextword.verbs.score import score_file

    if args.graph or holds_triple_model(args.model):
        _score_triples(args)
        return
    for scores in score_file(open_words(args), args.file, args.lowercase, args.encoding):
        sys.stdout.buffer.write(_format(args, scores))
        sys.stdout.buffer.flush()


def _format(args: Arguments, scores: "LineScores") -> bytes:
    """The kept lines, JSON Lines, or the same three values between tabs."""
    import msgspec

    if args.max_perplexity is not None:
        kept = compress(scores.text.split(b"\n"), scores.perplexity <= args.max_perplexity)
        return b"".join(line + b"\n" for line in kept)
    names = ["log10_probability", "tokens", "oov"]
    row = msgspec.defstruct("Row", names, gc=False, array_like=not args.json)
    columns = scores.log10_probability.round(6), scores.tokens, scores.oov
    lines = msgspec.json.Encoder().encode_lines(map(row, *(c.tolist() for c in columns)))
    return lines if args.json else lines.translate(bytes.maketrans(b",", b"\t"), b"[]")


def _score_triples(args: Arguments) -> None:
    from nextword.verbs.triples.queries import score_triples

    rows = score_triples(open_triples(args), args.file, reading_of(args))
    if not args.json:
        show(args, rows)
        return
    for row in rows:
        show(args, row)
