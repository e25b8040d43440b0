import json

import pytest

from nextword.data.corpus.stored import Corpus

PAGE = "<page><title>T{0}</title><ns>0</ns><id>{0}</id><revision><text>{1}</text></revision></page>"


@pytest.fixture
def text(tmp_path):
    (tmp_path / "a.txt").write_text("The fox met 2 hens. Don't run!\n" * 20)
    return tmp_path / "a.txt"


def test_flags_and_settings_reach_the_corpus(cli, text, tmp_path):
    flags = ["--style", "speech", "--max-vocab", 50, "--set", "held_out=0.2", "--json"]
    card = json.loads(cli("corpus", text, "-o", tmp_path / "c", *flags))
    assert card["splits"]["test"]["sentences"] == 8
    assert {"the", "two", "don't"} < set(Corpus.open(tmp_path / "c").vocabulary.words)


def test_a_dump_gives_what_its_extracted_articles_give(cli, tmp_path):
    pages = (PAGE.format(i, f"Der [[Fuchs]] sah {i} Hühner. Er lief.") for i in range(1, 60))
    dump, articles = tmp_path / "dump.xml", tmp_path / "articles.jsonl"
    dump.write_text(f'<mediawiki xml:lang="de">{"".join(pages)}</mediawiki>', encoding="utf-8")
    cli("extract", dump, "-o", articles)
    direct, later = (cli("corpus", p, "-o", tmp_path / "c", "--json") for p in (dump, articles))
    assert direct == later
    assert json.loads(direct)["language"] == "de"
    assert json.loads(direct)["source"]["articles"] == 59


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--keep-blank-lines"], "add --tokenized"),
        (["--tokenized", "--style", "speech"], "cannot take a style"),
        (["--language", "English"], "'language' cannot be"),
        (["--set", "min_cout=2"], "did you mean 'min_count'"),
        (["--valid", "absent.txt"], "no file 'absent.txt'"),
    ],
)
def test_mistakes_are_named(flags, message, cli, text, tmp_path):
    assert message in cli("corpus", text, "-o", tmp_path / "c", *flags, fails=True)
    assert not (tmp_path / "c").exists()


def test_the_output_never_replaces_an_input(cli, text, tmp_path):
    assert "would replace the input" in cli("corpus", text, "-o", tmp_path, fails=True)
    assert text.exists()
