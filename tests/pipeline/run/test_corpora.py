"""Several corpora, models that are made of others or elsewhere, and exports."""

import json
from pathlib import Path

import pytest

import nextword
from nextword.pipeline.costs import model_timings, own_seconds
from nextword.store.results import open_result
from tests.corpora import story
from tests.data.wiki.dumps import dump, page
from tests.pipeline.projects import Project, text

PRESET = Path(__file__).parents[3] / "workflow/presets/device.yaml"


def prose(lines):
    return " ".join(line.replace("<unk>", "yak").capitalize() + "." for line in lines)


def device(path):
    """The preset, on a wiki and a domain that have a word each of their own."""
    params = PRESET.read_text().replace("{wiki: simplewiki}", "wiki.xml").replace("20M", "20K")
    params = params.replace("held_out: 0.01", "held_out: 0.1")
    params = params.replace(
        "\nexports:", "  vendor: {source: vendor.arpa, corpus: domain}\nexports:"
    )
    project = Project.new(path, params + "run: {tracking: false}\n")
    pages = [page(i + 1, f"Tale {i}", prose(lines)) for i, lines in enumerate(story(0, 40))]
    (project / "wiki.xml").write_text(dump(pages))
    (project / "domain").mkdir()
    for number, lines in enumerate(story(1, 30)):
        (project / f"domain/{number}.txt").write_text(prose(lines).replace("dog", "ebitda"))
    corpus = nextword.build_corpus(project / "text.txt", path.parent / "theirs", tokenized=True)
    nextword.train("ngram", corpus, path.parent / "vendor", order=2).export(project / "vendor.arpa")
    project.build_here()


@pytest.fixture
def built(built_once, tmp_path, monkeypatch):
    project = built_once(device).copy(tmp_path / "project")
    monkeypatch.chdir(project.path)
    return project


def test_the_exported_file_fits_and_knows_the_words_of_both_texts(built):
    exported = built / "data/exports/device.arpa"
    assert 0 < exported.stat().st_size <= 20 * 1024
    assert {"dog", "ebitda"} <= set(nextword.load(exported).vocabulary)
    figures = nextword.load(exported).evaluate(built / "data/corpora/domain")
    assert figures["oov_rate"] == 0


def test_every_model_is_ranked_on_the_same_text_of_the_domain(built):
    metrics = built.metrics
    assert list(metrics) == ["general", "domain", "merged", "device", "vendor"]
    for name, figures in metrics.items():
        assert figures["size_bytes"] == open_result(Path("data/models", name)).size
    assert len({metrics[name]["tokens"] for name in list(metrics)[1:]}) == 1
    assert metrics["merged"]["bits_per_byte"] < metrics["general"]["bits_per_byte_on_domain"]
    table = (built / "data/report/scoreboard.txt").read_text().partition("On domain")[2]
    bits = {line.split()[0]: float(line.split()[1]) for line in table.splitlines()[1:6]}
    assert bits.keys() == metrics.keys() and list(bits.values()) == sorted(bits.values())


def test_a_models_cost_includes_all_that_it_is_made_of(built):
    def cost(name):
        return model_timings(Path("data/models", name), Path("data/scores", name))

    parts = [own_seconds(Path("data/models", name)) for name in list(built.metrics)[:4]]
    assert cost("device")["train_seconds"] == pytest.approx(sum(parts), abs=0.01)
    assert cost("general")["train_seconds"] == parts[0]
    assert "train_seconds" not in cost("vendor")


def test_snakemake_writes_an_export_again_once_it_has_been_moved_away(built):
    shipped = (built / "data/exports/device.arpa").rename(built / "device.arpa")
    built.run("snakemake data/exports/device.arpa")
    assert (built / "data/exports/device.arpa").read_bytes() == shipped.read_bytes()


def test_text_that_one_model_has_seen_is_scored_by_none(tmp_path):
    params = """
corpus: {source: text.txt, tokenized: true}
corpora: {later: {source: later.txt, tokenized: true, vocab: corpus}}
models:
  early: {kind: ngram}
  late: {kind: ngram, corpus: later}
scores: {corpora: later}
"""
    project = Project.new(tmp_path / "project", params)
    old, new = (text(seed).splitlines() for seed in (0, 1))
    mixed = (f"{a if i % 4 == 0 else b}\n" for i, (a, b) in enumerate(zip(old, new, strict=False)))
    (project / "later.txt").write_text("".join(mixed))
    project.build_here()
    alone = nextword.load(project / "data/models/early").evaluate(project / "data/corpora/later")
    late = project.metrics["late"]
    assert (late["left_out"], late["tokens"]) == (alone["left_out"], alone["tokens"])
    assert project.metrics["early"]["perplexity_on_later"] == pytest.approx(alone["perplexity"])


def test_words_and_characters_share_a_scoreboard_with_typing_scores(tmp_path):
    params = """
corpus: &text {source: text.txt}
corpora: {letters: {<<: *text, units: characters}}
models:
  words: {kind: ngram}
  letters: {kind: ngram, corpus: letters}
scores: {typing: true}
"""
    project = Project.new(tmp_path / "project", params)
    (project / "text.txt").write_text("\n\n".join(map(prose, story(0, 30))))
    project.build_here()
    assert "On corpus, letters  bits a byte" in (project / "data/report/scoreboard.txt").read_text()
    samples = [json.loads(p.read_text()) for p in project.path.glob("data/scores/*/samples.json")]
    assert [s["prompt"] for s in samples[0]] == [s["prompt"] for s in samples[1]] != []
    for name in project.metrics:
        model = nextword.load(project / "data/models" / name)
        figures = model.evaluate(project / "data/corpus", typing=True)
        for key in ("bits_per_byte", "keystrokes_saved", "top_3"):
            assert project.metrics[name][key] == pytest.approx(figures[key], rel=1e-5)


def test_a_model_made_elsewhere_is_pruned_and_exported_with_no_corpus(built_once, tmp_path):
    theirs = built_once(device) / "data/models/general"
    params = f"""
models:
  theirs: {{source: {theirs}}}
  small: {{kind: prune, from: theirs, ngrams: 200}}
exports: {{small.arpa: small}}
"""
    project = Project.new(tmp_path / "project", params)
    project.build_here()
    assert open_result(project / "data/models/theirs").files == open_result(theirs).files
    assert project.metrics["small"]["size_bytes"] < project.metrics["theirs"]["size_bytes"]
    assert nextword.load(project / "data/exports/small.arpa").kind == "ngram"
