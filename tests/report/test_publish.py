import csv
import json
import re

import numpy as np
import pytest

import nextword
from nextword.data.corpus.stored import Corpus
from nextword.report.entries import Row, boards
from nextword.report.measure import Settings, measure
from nextword.report.publish import Entry, publish
from nextword.store.runtime import Runtime
from tests.corpora import story

HOSTILE = "<img/src=x/onerror=alert(1)>"
CPU = Runtime(threads=1, device="cpu")


def entry(name, kind, data, folder, **settings):
    model = nextword.train(kind, data, folder / "model", threads=1, **settings)
    timings = measure(model.path, data, folder / "scores", Settings(), CPU)
    return Entry(name, model.path, data, folder / "scores", timings | {"train_seconds": 2.0})


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    """Two n-grams, a tree model and a triple model, on data whose commonest names are HTML."""
    new = tmp_path_factory.mktemp
    text = new("text") / "text.txt"
    lines = [
        line.replace("the", HOSTILE).replace("cat", "</script>") for line in story(0, 1, 400)[0]
    ]
    text.write_text("\n".join(lines))
    corpus = nextword.build_corpus(text, new("corpus"), tokenized=True, language="xx")
    graph = nextword.build_graph("family-trees", new("graph"))
    return [
        entry("unigram", "ngram", corpus, new("a"), order=1),
        entry("trigram", "ngram", corpus, new("b"), order=3),
        entry("_$a$<b>", "hlbl", corpus, new("c"), dim=8, max_epochs=2),
        entry("rules", "rules", graph, new("d")),
    ]


@pytest.fixture(scope="module")
def report(entries, tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    publish(entries, out, {"trigram": {"wer_before": 0.5, "wer_after": 0.25, "wer_oracle": 0.0}})
    return out


def test_a_corpus_with_nothing_held_out_gets_a_report(tmp_path):
    (text := tmp_path / "text.txt").write_text("\n".join(story(0, 1, 400)[0]))
    corpus = nextword.build_corpus(text, tmp_path / "corpus", tokenized=True, held_out=0)
    quick = {"ngram": {}, "hlbl": {"dim": 8, "max_epochs": 1}, "window": {"max_epochs": 1}}
    publish([entry(k, k, corpus, tmp_path / k, **own) for k, own in quick.items()], tmp_path)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics.keys() == quick.keys()
    assert not any("perplexity" in figures for figures in metrics.values())
    assert "No text was held out" in (tmp_path / "index.html").read_text()


def test_metrics_agree_with_evaluate(entries, report):
    metrics = json.loads((report / "metrics.json").read_text())
    for each in entries:
        figures = nextword.load(each.model).evaluate(each.data)
        key = "mrr" if each.name == "rules" else "perplexity"
        assert metrics[each.name][key] == pytest.approx(figures[key], rel=1e-5)
    unigram, trigram = metrics["unigram"], metrics["trigram"]
    assert unigram["perplexity_low"] < unigram["perplexity"] < unigram["perplexity_high"]
    assert unigram["gain"] == pytest.approx(1 - unigram["perplexity"] / trigram["perplexity"])
    assert unigram["gain_low"] < unigram["gain"] < unigram["gain_high"] < 0 == trigram["gain"]
    assert trigram["wer_after"] == 0.25
    assert not [key for figures in metrics.values() for key in figures if "second" in key]


def test_seen_trigrams_are_those_of_the_training_text(entries, report):
    def trigrams(split):
        for line in np.split(ids := split.ids, np.flatnonzero(ids == 1)[:-1] + 1):
            marked = [-1, *line]
            yield from (tuple(marked[max(i - 2, 0) : i + 1]) for i in range(1, len(marked)))

    corpus = Corpus.open(entries[0].data)
    known = {gram for gram in trigrams(corpus.split("train")) if len(gram) == 3}
    expected = np.mean([gram in known for gram in trigrams(corpus.split("test"))])
    metrics = json.loads((report / "metrics.json").read_text())
    assert metrics["unigram"]["trigram_seen_rate"] == pytest.approx(expected)


def test_each_trained_model_has_a_curve_for_dvc(report):
    (path,) = (report / "curves").iterdir()
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert [row["validation"] for row in rows] == [row["valid_perplexity"] for row in rows] != []


def test_perplexities_of_two_vocabularies_are_not_ranked_together(entries, tmp_path):
    data = entries[0].data
    (tmp_path / "few.txt").write_text("a\ndog\n")
    (text := tmp_path / "text.txt").write_text("\n".join(story(0, 1, 400)[0]))
    few = nextword.build_corpus(text, tmp_path / "few", tokenized=True, vocab=tmp_path / "few.txt")
    model = nextword.train("ngram", few, tmp_path / "model", threads=1)
    measure(model.path, data, tmp_path / "scores", Settings(), CPU)
    other = Entry("other", model.path, data, tmp_path / "scores", {})
    tables = boards([Row(each) for each in (*entries, other)])
    assert [len(board.rows) for board in tables] == [3, 1]


def test_the_page_is_quiet_and_keeps_users_text_as_text(report, page):
    events, address = [], (report / "index.html").as_uri()
    page.on("console", lambda event: events.append(event))
    page.on("request", lambda request: request.url == address or events.append(request))
    page.goto(address)
    assert not events
    assert HOSTILE in page.inner_text("#predictions")
    assert page.locator("img[onerror]").count() == 0
    for section in ("#summary", "#scoreboard", "#training"):
        assert "_$a$<b>" in page.inner_text(section)


def test_the_page_opens_with_the_best_models_and_suits_a_phone_at_night(report, page):
    metrics = json.loads((report / "metrics.json").read_text())
    best = min(metrics, key=lambda name: metrics[name].get("perplexity", np.inf))
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.goto((report / "index.html").as_uri())
    assert page.locator(".winners strong").all_inner_texts()[:2] == [best, "rules"]
    right = round(metrics["rules"]["tail_hits_at_1"] * metrics["rules"]["triples"])
    assert f"{right} of {metrics['rules']['triples']:.0f}" in page.inner_text("#triples")
    assert page.locator(".family text").count() == 24
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 64
