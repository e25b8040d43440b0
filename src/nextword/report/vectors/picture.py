"""The map as a picture: a dot for each word, and its label if there is room."""

import logging
import warnings
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from numpy.typing import NDArray

from nextword.report.vectors.layout import TITLE, WordMap

_WIDTH, _HEIGHT, _MARGIN, _DPI = 2000, 1400, 60, 100
_FAMILY, _POINTS, _LINE = "DejaVu Sans", 10, 16
# How far a label may move from its point, in lines and in half-widths, nearest first.
_NUDGES = [(down, across) for down in (0, 1, -1, 2, -2) for across in (0, 1, -1)]


def draw(word_map: WordMap, path: Path) -> None:
    """Where labels would overlap, the earlier word wins."""
    figure = Figure(figsize=(_WIDTH / _DPI, _HEIGHT / _DPI), dpi=_DPI)
    renderer = FigureCanvasAgg(figure).get_renderer()
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(_HEIGHT, 0))
    axes.set_axis_off()
    places = _MARGIN + np.array(word_map.points) * [_WIDTH - 2 * _MARGIN, _HEIGHT - 2 * _MARGIN]
    axes.scatter(places[:, 0], places[:, 1], s=7, c=word_map.colours, alpha=0.25, linewidths=0)

    font = font_manager.FontProperties(family=_families("".join(word_map.words)), size=_POINTS)
    taken = np.zeros((_HEIGHT, _WIDTH), bool)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        width = cache(lambda letter: renderer.get_text_width_height_descent(letter, font, False)[0])
        for word, (x, y), colour in zip(word_map.words, places, word_map.colours, strict=True):
            if place := _take_room(taken, int(x), int(y), int(sum(map(width, word))) + 8):
                style = {"ha": "center", "va": "center", "parse_math": False}
                axes.text(*place, word, style, color=colour, fontproperties=font)
        figure.savefig(path, metadata={"Title": TITLE})


def _take_room(taken: NDArray[np.bool_], x: int, y: int, width: int) -> tuple[int, int] | None:
    """The middle of a free box at or beside the point: near synonyms nearly share a point."""
    for down, across in _NUDGES:
        left, top = x + (across - 1) * width // 2, y + down * _LINE - _LINE // 2
        box = taken[top : top + _LINE, max(left, 0) : left + width]
        if box.shape == (_LINE, width) and not box.any():
            box.fill(True)
            return left + width // 2, top + _LINE // 2
    return None


def _families(text: str) -> list[str]:
    """Matplotlib's own font, then whichever of the system's add characters that `text` needs."""
    own = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
    families, missing = [_FAMILY], set(map(ord, text)) - set(FT2Font(str(own)).get_charmap())
    files = font_manager.findSystemFonts() if missing else []
    for file in sorted(files, key=lambda name: ("Sans" not in name, "Regular" not in name, name)):
        try:
            font = FT2Font(file)
            if covered := missing & font.get_charmap().keys():
                font_manager.fontManager.addfont(file)
                families.append(font.family_name)
                missing -= covered
        except (RuntimeError, OSError):  # a bitmap font, such as one of colour emoji
            continue
        if not missing:
            break
    if missing:
        logging.getLogger(__name__).warning(
            "No installed font has '%s', so the map's picture shows boxes there: install the Noto "
            "fonts (fonts-noto-cjk and fonts-noto-core on Debian).",
            "".join(map(chr, sorted(missing)[:5])),
        )
    return families
