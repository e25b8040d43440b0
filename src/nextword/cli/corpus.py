"""`nextword corpus`."""

from pathlib import Path

from nextword.cli.options import (
    Arguments,
    Commands,
    add_command,
    add_encoding,
    count,
    runtime_of,
    settings_of,
    show,
)

_FLAGS = (
    "tokenized",
    "keep_blank_lines",
    "language",
    "style",
    "units",
    "max_vocab",
    "min_count",
    "add_words",
    "encoding",
)


def register(commands: Commands) -> None:
    summary = "turn dumps or your own text into tokens, a vocabulary and three splits"
    parser = add_command(commands, "corpus", _corpus, summary, output="DIR", settings=True)
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="a dump, text, HTML, .docx, subtitles, JSON Lines or a table; or a folder or archive",
    )
    for split, role in (("--valid", "validation"), ("--test", "test")):
        advice = f"the {role} split; default: a tenth of the input"
        add(split, type=Path, action="append", default=[], metavar="FILE", help=advice)
    add("--tokenized", action="store_true", help="a sentence a line, split at white space")
    add("--keep-blank-lines", action="store_true", help="a blank line is a sentence of no words")
    add("--language", metavar="CODE", help="default: the one that the input names, or en")
    add_encoding(parser)
    add("--style", choices=["written", "speech"], help="speech: lower case, no punctuation")
    add("--units", choices=["words", "subwords", "characters"], help="what models predict")
    add("--max-vocab", type=count, metavar="N", help="the largest vocabulary, in units")
    add("--min-count", type=count, metavar="N", help="default: 2, or 1 with --tokenized")
    advice = "take the words from a list or a model; repeated, from all of them"
    add("--vocab", type=Path, action="append", default=[], metavar="FILE|MODEL", help=advice)
    add("--add-words", action="store_true", help="add this text's words to those of --vocab")


def _corpus(args: Arguments) -> None:
    from nextword.base.settings import parse_settings
    from nextword.data.corpus.settings import Settings
    from nextword.verbs.corpus import build_corpus

    settings = parse_settings(Settings, settings_of(args, *_FLAGS))
    corpus = build_corpus(
        args.inputs, args.output, settings, runtime_of(args), args.valid, args.test, args.vocab
    )
    card = corpus.details["card"]
    sizes = {f"{name}_tokens": split["tokens"] for name, split in card["splits"].items()}
    show(args, {"corpus": str(args.output), **sizes, **card})
