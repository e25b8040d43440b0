"""The columns of a table of triples, as databases, graph tools and benchmarks name them."""

import re
from functools import lru_cache

from nextword.data.sources.tables.layout import Candidates, Layout, column, named, plain
from nextword.data.sources.tables.numbers import parse_number
from nextword.data.sources.tables.table import Cells, filled

_VERDICTS = dict.fromkeys(("true", "t", "yes", "y", "correct", "positive", "pos"), 1) | (
    dict.fromkeys(("false", "f", "no", "n", "incorrect", "negative", "neg"), 0)
)
# A column of one of these names marks the false triples, and may be empty for the rest.
DENIAL = re.compile("(?:is)?(?:negated|negative|false|wrong|incorrect)")

_PART = "(?:id|name|label|entity|node|uri|iri)"
_CLEAR = [("head", "tail"), ("subject|subj", "object|obj")]
_EDGE = ("source|src", "target|dst|destination")
_USUAL = [_EDGE, *((f"{n}1", f"{n}2") for n in ("node", "entity", "e"))]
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
_TRUTH = "label|(?:is)?(?:true|correct|valid|positive)|truth(?:value)?|verdict|gold"
# Gephi's `Type`.
_DIRECTIONS = {"directed", "undirected", "mixed"}
_COLUMN_NAME = re.compile(f"{_RELATION}|item|prop|attribute|value|[a-z]*(?:id|name|label|type)")


@lru_cache(256)
def parse_label(cell: str) -> int | None:
    """1 for true, and 0 or -1 for false."""
    number = parse_number(cell)
    return int(number) if number in {-1, 0, 1} else _VERDICTS.get(cell.strip().lower())


class TripleColumns(Layout):
    """A fourth column may say of each triple whether it is true."""

    roles, needed = ("head", "relation", "tail", "label"), 3
    advice = "Each row holds one triple."

    def by_name(self, names: list[str], rows: list[Cells]) -> Candidates:
        heads, tails = _ends(names)
        verdicts = named(names, f"{_TRUTH}|class|target|y|{DENIAL.pattern}")
        labels = [at for at in verdicts if at not in tails and _is_truth(rows, at)]
        labels += [at for at in named(names, DENIAL.pattern) if not column(rows, at)]
        others = [
            "" if at in labels or _is_direction(rows, at) else name for at, name in enumerate(names)
        ]
        relations = named(others, *_RELATIONS)
        # Two values that part one relation's triples may say true and false in another language.
        unread = [at for at in named(names, _TRUTH) if _parts_in_two(rows, at, relations)]
        return [heads, relations, tails, labels or unread]

    def by_content(self, columns: list[int], rows: list[Cells]) -> Candidates:
        if len(columns) == 4 and _is_truth(rows, columns[3]):
            return [[place] for place in columns]
        if len(columns) == 3 and _is_direction(rows, columns[2]):
            return super().by_content([], rows)
        return super().by_content(columns, rows)

    def is_data(self, cells: Cells) -> bool:
        names = [*map(plain, cells)]
        is_header = (
            sum(bool(_COLUMN_NAME.fullmatch(name)) for name in names) > 2
            or bool({"relation", "predicate"} & {*names})
            or any(named(names, head) and named(names, tail) for head, tail in (*_CLEAR, _EDGE))
        )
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
    return 2 * sum(parse_label(cell) is not None for cell in cells) > len(cells)


def _parts_in_two(rows: list[Cells], place: int, relations: list[int]) -> bool:
    pairs = {(r[at], r[place]) for at in relations[:1] for r in rows if len(r) > max(place, at)}
    return len({value for _, value in pairs}) == 2 and len(dict(pairs)) < len(pairs)


def _is_direction(rows: list[Cells], place: int) -> bool:
    cells = column(rows, place)
    return bool(cells) and all(cell.lower() in _DIRECTIONS for cell in cells)
