"""The commands that help a speech recogniser."""

from pathlib import Path

from nextword.cli.options import (
    Arguments,
    Commands,
    add_command,
    add_encoding,
    add_reading,
    count,
    open_words,
    reading_of,
    runtime_of,
    show,
)

_MODEL = "a model folder or an ARPA file"
_DECODE_OPTIONS = ("weights", "beam", "hotwords", "lists", "nbest", "times", "frame_seconds")


def register(commands: Commands) -> None:
    parser = add_command(commands, "decode", _decode, "transcribe a CTC recogniser's frames")
    parser.add_argument("model", type=Path, help=_MODEL)
    parser.add_argument("emissions", type=Path, help="a folder of ID.npy, labels.json and ref.txt")
    weights = parser.add_mutually_exclusive_group()
    weights.add_argument("--tune", type=Path, metavar="EMISSIONS", help="fit the weights on these")
    weights.add_argument(
        "--weights", type=float, nargs="+", metavar="W", help="model, word bonus, unknown penalty"
    )
    parser.add_argument("--beam", type=count, metavar="N", help="hypotheses kept in each frame")
    parser.add_argument("--hotwords", type=Path, metavar="FILE", help="a name or phrase a line")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the transcripts")
    parser.add_argument("--lists", type=Path, metavar="FILE", help="n-best lists, as TSV")
    parser.add_argument(
        "--nbest", type=count, default=10, metavar="N", help="their length (default: 10)"
    )
    parser.add_argument("--times", type=Path, metavar="FILE", help="each word's times, as CTM")
    parser.add_argument(
        "--frame-seconds", type=float, default=0.02, metavar="S", help="default: 0.02"
    )
    add_encoding(parser)

    parser = add_command(commands, "rescore", _rescore, "reorder a recogniser's n-best lists")
    parser.add_argument("model", type=Path, help=_MODEL)
    parser.add_argument("nbest", type=Path, help="ESPnet's folder, or utterance, score, text")
    weights = parser.add_mutually_exclusive_group(required=True)
    weights.add_argument("--tune", type=Path, metavar="NBEST", help="lists to fit the weights on")
    weights.add_argument(
        "--weights", type=float, nargs=4, metavar=("LM", "WORD", "UNKNOWN", "RARITY")
    )
    parser.add_argument("--references", type=Path, metavar="FILE", help="utterance, true text")
    parser.add_argument("--tune-references", type=Path, metavar="FILE", help="the same, for --tune")
    parser.add_argument("--lowercase", action="store_true", help="lower the hypotheses' case")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the chosen transcripts")
    add_reading(parser, "UTTERANCE,SCORE,TEXT[,REFERENCE]")


def _decode(args: Arguments) -> None:
    from nextword.uses.speech.outputs import transcript_lines
    from nextword.verbs.speech.decode import decode

    options = {key: vars(args)[key] for key in (*_DECODE_OPTIONS, "encoding")}
    result = decode(args.model, args.emissions, args.tune, args.output, runtime_of(args), **options)
    if args.json or args.output or result["wer"] is not None:
        show(args, result)
    else:
        print(*transcript_lines(result["transcripts"]), sep="\n")


def _rescore(args: Arguments) -> None:
    from nextword.verbs.speech.rescore import rescore

    options = {key: vars(args)[key] for key in ("references", "tune_references", "weights")}
    options |= {"lowercase": args.lowercase, "reading": reading_of(args)}
    show(args, rescore(open_words(args), args.nbest, args.tune, args.output, **options))
