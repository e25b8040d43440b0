"""The one page of the report. It holds everything that it shows, and asks for nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from nextword.data.graph import family
from nextword.report.charts import cost_chart, curve_chart, size_chart
from nextword.report.entries import Board, Row
from nextword.report.markup import render
from nextword.report.triples import section as relations
from nextword.report.triples.family_trees import draw_family_trees
from nextword.report.vectors import section as vectors

type ByModel = Mapping[str, Mapping[str, Any]]


def render_page(
    rows: Sequence[Row], tables: Sequence[Board], rescorings: ByModel, decodings: ByModel
) -> str:
    own = [row for row in rows if not row.guest]
    of_words = [row for row in own if row.data.type == "corpus"]
    trees = [r for r in of_words if "mean_code_length" in r.model.details and r.curve]
    with_vectors = [row for row in of_words if _has_vector_scores(row)]
    coverages = (key for row in with_vectors for key in row.metrics if key.endswith("_coverage"))
    return render(
        "index.html",
        boards=tables,
        charts=[(board, charts) for board in tables if (charts := _charts(board))],
        kinds={row.kind: [r.name for r in own if r.kind == row.kind] for row in own},
        cards={row.data_name: row.data.details["card"] for row in of_words},
        samples=[(board, _samples(board)) for board in tables],
        trees=trees,
        branch=_branch(trees),
        word_sets=list(dict.fromkeys(key.removesuffix("_coverage") for key in coverages)),
        with_vectors=sorted(with_vectors, key=lambda r: vectors.quality(r.metrics), reverse=True),
        maps=vectors.maps({row.name: row.scores for row in of_words}),
        graphs=_graphs([row for row in own if row.data.type == "graph"]),
        rescorings=rescorings,
        decodings=decodings,
    )


def _charts(board: Board) -> dict[str, Markup]:
    charts = {
        "cost": cost_chart(board.rows, board.measure),
        "size": size_chart(board.rows, board.measure),
        "curve": curve_chart(board.rows),
    }
    return {name: chart for name, chart in charts.items() if chart}


def _samples(board: Board) -> dict[tuple[str, str | None], list[tuple[str, Any]]]:
    """For each prompt and the word that followed it, every model's predictions."""
    found: dict[tuple[str, str | None], list[tuple[str, Any]]] = {}
    for row in board.rows:
        for sample in row.scores.json("samples"):
            key = sample["prompt"], sample["truth"]
            found.setdefault(key, []).append((row.name, sample["top"]))
    return found


def _graphs(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """Each graph with its models, best first."""
    graphs = []
    for name, data in {row.data_name: row.data for row in rows}.items():
        own = [row for row in rows if row.data_name == name]
        graphs.append(
            {
                "name": name,
                "details": data.details,
                "rows": sorted(own, key=lambda row: -row.metrics.get("mrr", 0)),
                "family_trees": data.kind == family.NAME and draw_family_trees(),
                "sections": [Markup(relations.section(row.name, row.scores)) for row in own],
            }
        )
    return graphs


def _has_vector_scores(row: Row) -> bool:
    return any(key.endswith(("_coverage", "ranking_accuracy")) for key in row.metrics)


def _branch(trees: Sequence[Row]) -> tuple[str, Any] | None:
    """A branch of the best learned tree, with its model's name."""
    for row in sorted(trees, key=lambda row: row.metrics.get("perplexity", 0)):
        if row.model.details.get("tree") == "learned" and "branch.json" in row.model.files:
            return row.name, row.model.json("branch")
    return None
