import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

import nextword
from nextword.uses.keyboard.lexicon import Lexicon

ANY_STYLE = [
    ("She couldn'", "couldn't"),
    ("She couldn’", "couldn’t"),
    ("to the well-", "well-known"),
    ("to the well-kn", "well-known"),
    ("We met Jo", "John"),
    ("in the Gar", "Garden"),
    ("IN THE GAR", "GARDEN"),
    ('She said ("gar', "garden"),
    ("They dr", "drive"),
    ("We recie", "receive"),
    ("in the Gsrd", "Garden"),
    ("in the grden", "garden"),
]


@pytest.mark.parametrize("units", ["words", "subwords"])
@pytest.mark.parametrize("style", ["written", "speech"])
def test_it_completes_what_people_type(trained, style, units):
    model, _ = trained("prose", style=style, units=units)
    found = [(text, model.predict(text, partial=True).word[0]) for text, _ in ANY_STYLE]
    assert found == ANY_STYLE


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("in lon", "London"),
        ("saw the U.S", "U.S."),
        ("a semi-aut", "semi-automatic"),
        ("We met John'", "John's"),
    ],
)
def test_a_model_of_written_words_finds_other_forms(trained, text, word):
    model, _ = trained("prose", style="written", units="words")
    assert model.predict(text, partial=True).word[0] == word


def test_a_slip_is_forgiven_only_when_nothing_fits(trained):
    model, _ = trained("prose", style="written", units="words")
    assert list(model.predict("the cal", partial=True).word) == ["car"]
    assert list(model.predict("the lat", partial=True).word) == ["late"]
    assert model.predict("the gzzd", partial=True).empty


def test_an_arpa_file_of_one_case_serves_any(trained, tmp_path):
    trained("prose", style="speech", units="words")[0].export(tmp_path / "a.arpa")
    assert nextword.load(tmp_path / "a.arpa").predict("THE HEN S", partial=True).word[0] == "Saw"


@pytest.mark.parametrize("units", ["words", "subwords"])
def test_own_words_are_offered_however_the_list_was_saved(trained, units, cli, tmp_path):
    model, _ = trained("prose", style="speech", units=units)
    (tmp_path / "a.txt").write_text("Kubernetes\nZoë Ferreira\n")
    (tmp_path / "b.csv").write_text('word;count\r\n\r\n"Kubernetes";1\r\nZoë Ferreira;1', "utf-16")

    def first(text, name):
        options = "--partial", "--json", "--words", tmp_path / name
        return json.loads(cli("predict", model.path, text, *options))[0]

    for text, word in [("We met ku", "Kubernetes"), ("We met Zoë F", "Ferreira")]:
        assert first(text, "a.txt") == first(text, "b.csv")
        assert first(text, "a.txt")["word"] == word
    own = {"partial": True, "words": ["Zhenya"]}
    assert model.predict("We met Zhe", **own).word[0] == "Zhenya"
    assert model.predict("We met Zhwny", **own).word[0] == "Zhenya"
    assert "Ferreira" in set(model.predict("Zoë", 3, words=["Zoë Ferreira"]).word)
    (tmp_path / "empty").write_text("\n12\n")
    assert "lists no word" in cli(
        "predict", model.path, "", "--words", tmp_path / "empty", fails=True
    )


@given(st.lists(st.text("abÉ", min_size=1, max_size=5), unique=True), st.text("abé", max_size=4))
def test_a_lexicon_finds_what_a_scan_does(words, typed):
    lexicon = Lexicon(words)

    def scan(fits):
        return [place for place, word in enumerate(words) if fits(word)]

    def near(word):
        return any(OSA.distance(word.lower()[:n], typed) <= 1 for n in range(len(word) + 1))

    assert lexicon.starting_with(typed).tolist() == scan(lambda word: word.startswith(typed))
    begun = scan(lambda word: word.lower().startswith(typed))
    assert lexicon.starting_in_any_case(typed).tolist() == begun
    assert sorted({*lexicon.one_slip_from(typed).tolist(), *begun}) == scan(near)
