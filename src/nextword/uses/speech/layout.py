"""The columns of a table of hypotheses, and of one of references, as recognisers name them."""

import re

from nextword.data.sources.tables.layout import Candidates, Layout, column, named
from nextword.data.sources.tables.numbers import is_spoilt, parse_number
from nextword.data.sources.tables.table import Cells, filled

# For each role, names from the surest to the loosest.
_UTTERANCE = (
    "utt(?:erance)?(?:id|name|key)?",
    "(?:file|audio|wav|clip|recording|segment|sample|sentence)(?:id|name|(?:file)?path)|file|audio|wav|key|id",
    "(?!hyp|rank|beam|row|speaker|spk|ref)(?:utt.*|file.*|.*id|.*key)",
)
_SCORE = (
    "(?:total)?score",
    "(?:asr|am|acoustic|hyp|hypothesis)score|log(?:prob|probability|likelihood)|conf(?:idence)?",
    "(?!.*lm|lang)(?:.*score.*|.*logp.*|log.*|confidence.*)",
)
_TEXT = (
    "text|(?:hyp|hypothesis|pred|predicted)(?:text)?|prediction",
    "transcript(?:ion)?|sentence|words",
    "(?!ref|.*truth|gold)(?:.*text.*|hyp.*|trans.*)",
)
_REFERENCE = (
    "(?:ref|reference|(?:ground)?truth|gold)(?:text|transcript|transcription)?",
    "ref.*|.*truth.*",
)
# Of these the lowest is best.
COST = re.compile(r".*(?:cost|loss|nll|neglog|perplexity|ppl|distance|rank).*")
# `tensor(-4.06)`, or `tensor(-4.06, device='cuda:0')`.
_TENSOR = re.compile(r"tensor\(([^,)]*).*")


def parse_score(text: str) -> float | None:
    return parse_number(_TENSOR.sub(r"\1", text.strip()))


class HypothesisColumns(Layout):
    roles, needed = ("utterance", "score", "text", "reference"), 3
    advice = "Each row must name its utterance: nothing else says which rows belong together."

    def by_name(self, names: list[str], rows: list[Cells]) -> Candidates:
        scores = named(names, *_SCORE)
        wordy = [name if _holds_words(rows, at) else "" for at, name in enumerate(names)]
        utterances = named(names, *_UTTERANCE)
        # An `id` that differs in every row, beside a column that repeats, numbers the rows.
        shared = [at for at in utterances if len({*column(rows, at)}) < len(rows)]
        return [shared or utterances, scores, named(wordy, *_TEXT), named(wordy, *_REFERENCE)]

    def is_data(self, cells: Cells) -> bool:
        """A hypothesis may be empty."""
        places = filled(cells)
        after = cells[places[0] + 1 : places[-1] + 1] if places else []
        return any(parse_score(cell) is not None or is_spoilt(cell) for cell in after)

    def is_title(self, cells: Cells) -> bool:
        return len(filled(cells)) < self.needed


class ReferenceColumns(Layout):
    roles, needed, flag = ("utterance", "reference"), 2, None
    advice = "A row is an utterance's name and its true text."

    def by_name(self, names: list[str], rows: list[Cells]) -> Candidates:
        return [named(names, *_UTTERANCE[:2]), named(names, _REFERENCE[0], "text", _TEXT[1])]

    def is_data(self, cells: Cells) -> bool:
        """Nothing may have been said."""
        return True


def _holds_words(rows: list[Cells], place: int) -> bool:
    cells = column(rows, place)
    return not cells or any(parse_score(cell) is None for cell in cells)
