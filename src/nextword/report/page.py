"""The one page of the report. It holds everything that it shows, and asks for nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from nextword.report.charts import cost_chart, curve_chart
from nextword.report.entries import Row, language_rows
from nextword.report.markup import render
from nextword.report.triples import section as relations
from nextword.report.vectors import section as vectors


def render_page(rows: Sequence[Row], rescorings: Mapping[str, Mapping[str, Any]]) -> str:
    models = language_rows(rows)
    of_words = [row for row in rows if row.data.type == "corpus"]
    of_triples = [row for row in rows if row.data.type == "graph"]
    trees = [row for row in models if "mean_code_length" in row.model.details]
    word_sets = {
        key.rpartition("_")[0]: None
        for row in of_words
        for key in row.metrics
        if key.endswith("_coverage")
    }
    return render(
        "index.html",
        models=models,
        ngram=next((row for row in models if row.model.kind == "ngram"), None),
        card=of_words[0].data.details.get("card") if of_words else None,
        cost_chart=cost_chart(models),
        curve_chart=curve_chart(models),
        samples=list(zip(*(row.scores.json("samples") for row in models), strict=True)),
        trees=trees,
        branch=_branch(trees),
        word_sets=list(word_sets),
        with_vectors=[row for row in of_words if _has_vector_scores(row)],
        maps=[Markup(vectors.section(row.name, row.scores)) for row in of_words],
        triples=of_triples,
        triple_sections=[Markup(relations.section(row.name, row.scores)) for row in of_triples],
        rescorings=rescorings,
    )


def _has_vector_scores(row: Row) -> bool:
    return any(key.endswith(("_coverage", "ranking_accuracy")) for key in row.metrics)


def _branch(trees: Sequence[Row]) -> tuple[str, Any] | None:
    """A branch of the best learned tree, with its model's name."""
    for row in trees:
        if row.model.details.get("tree") == "learned" and "branch.json" in row.model.files:
            return row.name, row.model.json("branch")
    return None
