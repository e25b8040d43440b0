"""Writing a model in another tool's format."""

from contextlib import ExitStack
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.base.models import WordVectors
from nextword.data.sources.files import plain_name, refuse_other_file
from nextword.ngram.arpa.pieces import sentencepiece_beside
from nextword.store.replace import refuse_inputs, replacing_file
from nextword.verbs.kinds import find_kind
from nextword.verbs.load import WordModel

# Other tools sort the words by spelling, or put `<s>` first or second.
_OUR_ARPA = rb"(# nextword: .*\n)?\\data\\\n(ngram .*\n)+\n\\1-grams:\n\S+\t<unk>.*\n\S+\t</s>"
# SentencePiece puts `<s>` second unless it is told otherwise.
_OUR_SENTENCEPIECE = rb"(?s).{,8}<unk>.{,16}</s>.{,16}<0x00>"


def export(opened: WordModel, out: Path) -> dict[str, str]:
    """The name of `out` chooses the format: ARPA, or word2vec's text or binary form.

    An ARPA file of subwords or characters gets its SentencePiece model beside it. Gives the
    names of the files.
    """
    refuse_inputs(out, [opened.path])
    suffix, written = Path(plain_name(out)).suffix, {"file": str(out)}
    if suffix in (".arpa", ".lm"):
        from nextword.ngram.arpa.writer import write_arpa

        if opened.result and not find_kind(opened.result.kind).ngram:
            raise NextwordError(
                f"Only an n-gram model has an ARPA form; '{opened.path}' is not one. "
                "`nextword distill` makes one of any language model."
            )
        refuse_other_file(out, "an ARPA model", _OUR_ARPA)
        charge = opened.spelling.export_charge if opened.charges_spelling else 0
        with ExitStack() as stack:
            if opened.model.vocabulary.is_open:
                beside = sentencepiece_beside(out)
                refuse_other_file(beside, "a SentencePiece model", _OUR_SENTENCEPIECE)
                pieces = stack.enter_context(replacing_file(beside, [opened.path]))
                pieces.write_bytes(opened.model.vocabulary.sentencepiece)
                written["sentencepiece"] = str(beside)
            write_arpa(
                opened.model, stack.enter_context(replacing_file(out)), opened.runtime, charge
            )
    elif suffix in (".vec", ".txt", ".bin"):
        from nextword.verbs.vectors import export_vectors

        if not isinstance(opened.model, WordVectors):
            raise NextwordError(f"'{opened.path}' has no word vectors: an n-gram exports to .arpa.")
        export_vectors(opened.model, out)
    else:
        raise NextwordError(f"'{out}' names no format: end it in .arpa, .vec (text) or .bin.")
    return written
