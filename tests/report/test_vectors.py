from dataclasses import replace

import numpy as np
import pytest
from matplotlib import font_manager

from nextword.data.corpus.stored import Corpus
from nextword.neural.vectors.skipgram import SkipGram
from nextword.report.vectors.layout import WordMap
from nextword.report.vectors.picture import draw
from nextword.report.vectors.section import maps, measure
from nextword.store.results import building, open_result
from tests.corpora import ANIMALS, DAYS, write_corpus

MARKUP = ["</script><script>alert(1)</script>", "<!--", "$x_$", "<b>bold</b>"]
GROUPS = [ANIMALS, DAYS, MARKUP]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    lines = [" ".join(group) for group in GROUPS]
    return Corpus.open(write_corpus(tmp_path_factory.mktemp("groups") / "corpus", [lines]))


@pytest.fixture(scope="module")
def model(corpus):
    """The words of a group have nearly the same vector."""
    vectors = 0.1 * np.random.default_rng(0).standard_normal(
        (len(corpus.vocabulary), 6), np.float32
    )
    for axis, group in enumerate(GROUPS):
        vectors[corpus.vocabulary.encode(group), axis] += 1
    return SkipGram(corpus.vocabulary, vectors)


def measured(model, corpus, out, sets=(), with_map=False):
    with building(out, "scores", "scores", {}) as draft:
        draft.details["metrics"] = measure(model, corpus, draft, sets, with_map)
    return open_result(out)


@pytest.fixture(scope="module")
def mapped(model, corpus, tmp_path_factory):
    return measured(model, corpus, tmp_path_factory.mktemp("map") / "scores", with_map=True)


def test_default_sets_are_for_english_only(model, corpus, tmp_path):
    pairs = tmp_path / "My pairs.tsv"
    pairs.write_text("cat\tdog\t9\ncat\tmonday\t1\n")
    english = measured(model, corpus, tmp_path / "en", [pairs])
    assert {"wordsim353_coverage", "analogies_coverage"} < english.details["metrics"].keys()
    assert maps({"window": english}) == []
    details = corpus.result.details | {"tokenizer": {"language": "de"}}
    german = measured(
        model, Corpus(replace(corpus.result, details=details)), tmp_path / "de", [pairs]
    )
    expected = {"my_pairs_spearman": 1, "my_pairs_coverage": 1}
    assert german.details["metrics"] == pytest.approx(expected)


def test_like_words_lie_together_on_the_map(mapped):
    word_map = mapped.json("map")
    words, points = word_map["words"], np.array(word_map["points"])
    for word, point in zip(words, points, strict=True):
        nearest = words[np.linalg.norm(points - point, axis=1).argsort()[1]]
        assert any({word, nearest} <= set(group) for group in GROUPS)
    assert "map.png" in mapped.files


def test_the_picture_draws_chinese_characters(tmp_path):
    if not any("CJK" in file for file in font_manager.findSystemFonts()):
        pytest.skip("the Noto CJK fonts are not installed")
    for word in "猫狗":
        draw(WordMap([word], [[0.5, 0.5]], ["#000000"], [[]]), tmp_path / f"{word}.png")
    # A font that lacked them would draw the same box for both.
    assert (tmp_path / "猫.png").read_bytes() != (tmp_path / "狗.png").read_bytes()


def test_the_page_maps_the_vectors_that_people_agree_with_most(model, corpus, tmp_path):
    def scored(name, rating):
        (pairs := tmp_path / "pairs.tsv").write_text(f"cat\tdog\t{rating}\ncat\tmonday\t5\n")
        return measured(model, corpus, tmp_path / name, [pairs], with_map=None)

    (drawn,) = maps({"worse": scored("worse", 1), "better": scored("better", 9)})
    assert "<b>better</b>" in drawn


def test_two_maps_on_a_page_search_and_zoom_offline(mapped, page):
    surprises = []
    for event in ("console", "request"):
        page.on(event, lambda surprise: surprises.append(surprise))
    page.set_content("".join(maps({"<i>first</i>": mapped, "second": mapped})))
    first, second = page.locator(".word-map").all()
    canvas, offers = first.locator("canvas"), first.locator("output button")
    assert "<i>first</i>" in first.locator("figcaption").inner_text()

    def pixels():
        return canvas.evaluate("canvas => canvas.toDataURL()")

    first.get_by_text("Whole map").click()
    whole = pixels()
    canvas.hover()
    page.keyboard.down("Control")
    page.mouse.wheel(0, -500)
    page.keyboard.up("Control")
    page.wait_for_function("old => document.querySelector('canvas').toDataURL() != old", arg=whole)
    page.mouse.wheel(0, 100)
    page.wait_for_function("scrollY > 50")
    first.get_by_text("Whole map").click()
    assert pixels() == whole

    canvas.press("Enter")
    assert offers.count() == 8
    before = pixels()
    canvas.press("ArrowLeft")
    assert pixels() != before

    first.locator("input").fill("MOND")
    assert "“MOND” is not on this map" in first.locator("output").inner_text()
    assert offers.all_inner_texts() == ["monday"]
    offers.click()
    assert set(offers.all_inner_texts()[:6]) == set(DAYS) - {"monday"}
    assert second.locator("output").inner_text() == ""
    first.locator("input").fill("<!--")
    assert set(offers.all_inner_texts()[:3]) < set(MARKUP)
    assert surprises == []
