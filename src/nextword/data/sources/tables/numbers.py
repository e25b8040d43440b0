"""Numbers in cells."""

import math
import re

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SPOILT = re.compile(r"|nan|n/?a|null|none|-?inf(inity)?|#.*|.*\d\W\d.*", re.IGNORECASE)


def parse_number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma."""
    cell = cell.strip().replace("−", "-")
    number = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
    return number if math.isfinite(number) else None


def is_spoilt(cell: str) -> bool:
    """Whether a cell stands where a number failed, and so is no column's name."""
    return bool(_SPOILT.fullmatch(cell))
