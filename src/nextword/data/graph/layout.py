"""The columns of a table of triples, as databases, graph tools and benchmarks name them."""

import re

from nextword.data.sources.tables.layout import Candidates, Layout, column, named, plain
from nextword.data.sources.tables.table import Cells, filled

VERDICTS = dict.fromkeys(("1", "+1", "1.0", "true", "t", "yes", "y", "correct"), True) | (
    dict.fromkeys(("0", "-1", "−1", "0.0", "-1.0", "false", "f", "no", "n", "incorrect"), False)
)

_PART = "(?:id|name|label|entity|node|uri|iri)"
_CLEAR = [("head", "tail"), ("subject|subj", "object|obj")]
_USUAL = [
    ("source|src", "target|dst|destination"),
    *((f"{n}1", f"{n}2") for n in ("node", "entity", "e")),
]
# These may also be dates.
_VAGUE = [("from", "to"), ("start", "end"), ("h", "t"), ("s", "o")]
_ALL = _CLEAR + _USUAL + _VAGUE
_HEADS, _TAILS = ("|".join(ends) for ends in zip(*_ALL, ("head", "value"), strict=True))
# Names for the two ends, which go in pairs. The first group with a pair in the header is taken.
_ENDS = [
    _CLEAR,
    _USUAL,
    [(f"(?:{head}){_PART}", f"(?:{tail}){_PART}") for head, tail in _ALL]
    + [("startid.+", "endid.+")],
    _VAGUE,
    [(_HEADS, _TAILS)],
    [(f"(?:{_HEADS}){_PART}?", f"(?:{_TAILS}){_PART}?")],
    [(f"(?:{_HEADS})type", f"(?:{_TAILS})type")],
]
_RELATION = "relation|predicate|relationship|property|rel|pred"
_RELATIONS = (
    _RELATION,
    f"(?:{_RELATION}|edge|link)(?:{_PART}|type)?",
    "type|label|interaction|r|p",
)
_TRUTH = "label|(?:is)?(?:true|correct|valid)|truth(?:value)?|verdict|gold|class|target|y"
# Gephi's `Type`.
_DIRECTIONS = {"directed", "undirected", "mixed"}
_COLUMN_NAME = re.compile(f"{_RELATION}|item|prop|attribute|value|[a-z]*(?:id|name|label|type)")


class TripleColumns(Layout):
    """A fourth column may say of each triple whether it is true."""

    roles, needed = ("head", "relation", "tail", "label"), 3
    advice = "Each row holds one triple."

    def by_name(self, names: list[str], rows: list[Cells]) -> Candidates:
        heads, tails = _ends(names)
        labels = [at for at in named(names, _TRUTH) if at not in tails and _is_truth(rows, at)]
        others = [
            "" if at in labels or _is_direction(rows, at) else name for at, name in enumerate(names)
        ]
        return [heads, named(others, *_RELATIONS), tails, labels]

    def by_content(self, columns: list[int], rows: list[Cells]) -> Candidates:
        if len(columns) == 4 and _is_truth(rows, columns[3]):
            return [[place] for place in columns]
        if len(columns) == 3 and _is_direction(rows, columns[2]):
            return super().by_content([], rows)
        return super().by_content(columns, rows)

    def is_data(self, cells: Cells) -> bool:
        usual = sum(bool(_COLUMN_NAME.fullmatch(plain(cell))) for cell in cells)
        is_header = usual > 2 or bool({"relation", "predicate"} & {*map(plain, cells)})
        return len(filled(cells)) >= self.needed and not is_header

    def is_title(self, cells: Cells) -> bool:
        """Any other short row may be a triple that lost its separators."""
        return cells[0].startswith("#")


def _ends(names: list[str]) -> tuple[list[int], list[int]]:
    for pairs in _ENDS:
        found = [(named(names, head), named(names, tail)) for head, tail in pairs]
        if whole := [(heads, tails) for heads, tails in found if heads and tails]:
            heads, tails = (
                [at for ends in side for at in ends] for side in zip(*whole, strict=True)
            )
            return sorted({*heads}), sorted({*tails})
    return named(names, _HEADS), named(names, _TAILS)


def _is_truth(rows: list[Cells], place: int) -> bool:
    cells = column(rows, place)
    return 2 * sum(cell.lower() in VERDICTS for cell in cells) > len(cells)


def _is_direction(rows: list[Cells], place: int) -> bool:
    cells = column(rows, place)
    return bool(cells) and all(cell.lower() in _DIRECTIONS for cell in cells)
