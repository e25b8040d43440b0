import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.data.corpus import counting
from nextword.data.corpus.layout import Layout
from nextword.data.corpus.settings import Settings
from nextword.data.corpus.stored import Corpus
from nextword.data.sources.documents import SPLITS
from nextword.store.results import building
from nextword.store.runtime import Runtime
from nextword.verbs.corpus import build_shard, gather_shards
from tests.data.corpus.reading import articles, contents, edited, prose

ONE_THREAD = Runtime(threads=1)


def scatter(inputs, folder, **values):
    settings, shards = Settings(**values), [folder / f"shard-{i}" for i in range(len(inputs))]
    for path, shard in zip(inputs, shards, strict=True):
        build_shard([path], shard, settings, ONE_THREAD)
    return Corpus(gather_shards(shards, folder / "gathered", settings, ONE_THREAD))


@pytest.mark.parametrize(
    "texts",
    [articles(200), articles(5, 40), [edited(t, 0.03, k) for k in (1, 2) for t in prose(50, 9)]],
    ids=["documents", "blocks", "drafts"],
)
def test_gathered_shards_equal_the_single_command(texts, build, write, tmp_path):
    inputs = [write("a", texts[:2]), write("empty", ""), write("b", texts[2:])]
    assert contents(scatter(inputs, tmp_path)) == contents(build(*inputs))


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [("test", 0, 10**6), ("test", 0, -1), ("test", -1, 2), ("test-documents", 1, 10**9)],
)
def test_a_damaged_split_is_refused_without_a_checksum(name, place, value, build, write, tmp_path):
    sound = build(write("a", articles(100))).result
    with building(tmp_path / "damaged", "corpus", "corpus", {}) as draft:
        draft.save_vocabulary(sound.vocabulary)
        for own in ("test", "test-documents"):
            draft.save_array(own, sound.array(own))
        np.load(draft.path / f"{name}.npy", mmap_mode="r+")[place] = value
    with pytest.raises(NextwordError, match="its test split has been changed"):
        Corpus.open(tmp_path / "damaged").split("test")


def test_shards_must_share_a_language(write, tmp_path):
    inputs = [write(code, f'{{"text": "a", "language": "{code}"}}') for code in ("de", "fr")]
    with pytest.raises(NextwordError, match="different languages"):
        scatter(inputs, tmp_path)


@pytest.mark.parametrize("tokenized", [True, False])
def test_blocks_and_threads_change_nothing(tokenized, build, write, small_blocks):
    path = write("a", articles(300))
    expected = contents(build(path, tokenized=tokenized))
    small_blocks(2000)
    assert contents(build(path, tokenized=tokenized, threads=2)) == expected


@pytest.mark.parametrize("choice", ["all", "capped", "added", "subwords"])
def test_spilling_changes_nothing(choice, build, write, small_blocks, monkeypatch):
    path = write("a", articles(300))
    added = {"vocab": write("list", "w2\nw1"), "add_words": True}
    options = {"capped": {"max_vocab": 20}, "added": added, "subwords": {"units": "subwords"}}
    expected = contents(build(path, **options.get(choice, {})))
    spills, spill = [], counting._spill
    monkeypatch.setattr(counting, "_spill", lambda *arguments: spills.append(spill(*arguments)))
    monkeypatch.setattr(counting, "_BUCKETS", 7)
    small_blocks(5000)
    assert contents(build(path, memory=1000, **options.get(choice, {}))) == expected
    assert len(spills) > 3


def test_offsets_past_32_bits(build, write, tmp_path):
    edges = np.array([0, 2**33, 2**33 + 2, 2**34])
    layout = Layout(None, edges, edges, np.array([0, 2, 1], np.int8), None)
    assert layout.spread(edges, 2**33 - 1, 2**33 + 3).tolist() == [0, 2, 2, 1]
    shard = build_shard([write("a", articles(50))], tmp_path / "shard", Settings(), ONE_THREAD)
    offsets = [shard.array(name) for name in ("blocks", "sentences", "documents")]
    offsets.append(build(tmp_path / "a").split("train").documents)
    assert {array.dtype for array in offsets} == {np.dtype(np.int64)}


def test_wikitext_2_has_its_published_size(build, public_data):
    corpus = build(public_data / "text/wikitext-2", tokenized=True, keep_blank_lines=True)
    assert [len(corpus.split(name)) for name in SPLITS] == [2_088_628, 217_646, 245_569]
    assert len(corpus.vocabulary) == 33_278


@pytest.mark.parametrize(
    ("name", "language", "word"),
    [("ltg-whole-wiki.xml.bz2", "ltg", "irā"), ("zh-sample.xml.gz", "zh", "中国")],
)
def test_a_dump_brings_its_language_and_its_card(name, language, word, build, public_data):
    corpus = build(public_data / "wikipedia" / name)
    card = corpus.result.details["card"]
    assert card["language"] == card["source"]["language"] == language
    assert word in corpus.vocabulary.words[:500]
