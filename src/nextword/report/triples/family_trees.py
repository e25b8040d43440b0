"""Hinton's two family trees, as drawings."""

from markupsafe import Markup

from nextword.data.graph import family
from nextword.report.markup import render

# In the order of the names: each person's place from left to right. Couples stand side by side.
_COLUMNS = (0.75, 1.75, 1, 2, 3.25, 4.25, 3, 4, 2, 3, 0, 5)
_COLUMN_WIDTH, _ROW_HEIGHT, _MARGIN = 98, 62, 50


def draw_family_trees() -> Markup:
    places = {
        name: (_MARGIN + column * _COLUMN_WIDTH, 16 + row * _ROW_HEIGHT)
        for name, column, row in zip(family.ENGLISH, _COLUMNS, family.GENERATION, strict=True)
    }
    lines = []
    for husband, wife, children in family.MARRIAGES:
        (one, y), (other, _) = places[husband], places[wife]
        lines.append(f"M{one},{y}v21H{other}v-21")
        for x, below in map(places.__getitem__, children):
            lines.append(f"M{(one + other) / 2},{y + 21}v14H{x}V{below}")
    trees = {"English": family.ENGLISH, "Italian": family.ITALIAN}
    return render("family-trees.html", trees=trees, places=list(places.values()), lines=lines)
