"""Word vectors on 16M words of English: quality and speed beside gensim, guessing, and the map."""

import json
import statistics
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from PIL import Image

from benchmarks.support import harness
from benchmarks.support.datasets import english_speech, english_speech_text
from benchmarks.support.harness import Figure, benchmark, medians, nextword, scratch, side_by_side
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.metrics.similarity import Space
from nextword.metrics.word_sets import english_sets
from nextword.report.vectors.layout import PALETTE, lay_out
from nextword.report.vectors.picture import draw
from nextword.store.runtime import Runtime
from nextword.verbs.load import WordModel
from nextword.verbs.vectors import evaluate_pairs, evaluate_windows, guess, similar

GENSIM = """
import sys, time
from gensim.models import Word2Vec
model = Word2Vec(sg=1, vector_size=100, workers=2, min_count=1)
model.build_vocab(corpus_file=sys.argv[1])
started = time.perf_counter()
model.train(corpus_file=sys.argv[1], total_words=model.corpus_total_words, epochs=5)
print(time.perf_counter() - started)
model.wv.save_word2vec_format(sys.argv[2], binary=True)
"""
GROUPS = {
    "countries": """argentina australia austria belgium brazil britain canada china denmark egypt
        england finland france germany greece hungary india iran iraq ireland israel italy japan
        korea mexico netherlands norway poland portugal russia scotland spain sweden turkey""",
    "months": """january february march april may june july august september october november
        december""",
    "numbers": """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
        ninety hundred thousand""",
}
HIDDEN_WORDS = 200


@benchmark
def skipgram():
    """The peer of `bilinear`, which reads what this leaves in the scratch folder."""
    command = [sys.executable, "-c", GENSIM, english_speech_text(), scratch() / "skipgram.bin"]
    (seconds,) = side_by_side(lambda: float(harness.run(command).output))
    vectors = KeyedVectors.load_word2vec_format(command[-1], binary=True)
    scores = {name: vectors.evaluate_word_pairs(path)[1][0] for name, path in _sets().items()}
    peer = {"seconds": seconds, "spearman": statistics.mean(scores.values())}
    (scratch() / "skipgram.json").write_text(json.dumps(peer))
    yield Figure(
        "gensim's skip-gram: Spearman, and training time",
        f"{_listed(scores)}; mean {peer['spearman']:.3f}; {seconds:.0f} s",
        f"100 features, 5 epochs, 2 workers, `corpus_file`; `train` alone, {medians()}",
    )


@benchmark
def bilinear():
    if not (scratch() / "skipgram.json").exists():
        yield from skipgram()
    peer = json.loads((scratch() / "skipgram.json").read_text())
    (seconds,) = side_by_side(lambda: _train("bilinear", threads=2).seconds)
    yield Figure(
        "`scorer=bilinear`: training time",
        f"{seconds:.0f} s, {seconds / peer['seconds']:.2f} of skip-gram's",
        f"the whole command on 2 threads, default settings, {medians()}",
        "a third or less",
        seconds <= peer["seconds"] / 3,
    )
    scores, coverage = _similarity("bilinear")
    mean = statistics.mean(scores.values())
    yield Figure(
        "`scorer=bilinear`: Spearman",
        f"{_listed(scores)}; mean {mean:.3f}",
        coverage,
        f"a mean of {peer['spearman']:.3f}, skip-gram's",
        bool(mean >= peer["spearman"]),
    )
    yield from _other_scores("bilinear")


@benchmark
def mlp_training():
    minutes = _train("mlp", threads=1).cpu_seconds / 60
    yield Figure(
        "`scorer=mlp`: training time",
        f"{minutes:.1f} min",
        "processor time of the whole command on 1 thread, default settings",
        "20 min",
        minutes <= 20,
    )


@benchmark
def mlp():
    scores, coverage = _similarity("mlp")
    yield Figure(
        "`scorer=mlp`: Spearman", _listed(scores), coverage, "MEN 0.40", scores["MEN"] >= 0.4
    )
    yield from _other_scores("mlp")


@benchmark
def guessing():
    corpus = Corpus.open(english_speech())
    words, ids = corpus.vocabulary.words, corpus.split("test").ids
    holding = defaultdict(list)
    for sentence in np.split(ids, np.flatnonzero(ids == END) + 1):
        for word in set(sentence.tolist()):
            holding[word].append(sentence[:-1])
    eligible = np.array(sorted(w for w, found in holding.items() if w > END and len(found) >= 10))
    commonest = END + 1 + np.argsort(-corpus.counts[END + 1 :])[:10]
    random = np.random.default_rng(0)

    def blanked(word):
        chosen = (holding[word][i] for i in random.choice(len(holding[word]), 10, replace=False))
        return [" ".join("___" if i == word else words[i] for i in line) for line in chosen]

    shares = corpus.counts[eligible] / corpus.counts[eligible].sum()
    for how, chances in {"evenly": None, "by frequency": shares}.items():
        hidden = random.choice(eligible, HIDDEN_WORDS, p=chances)
        questions = [(words[word], blanked(word)) for word in hidden]
        for scorer in ("mlp", "bilinear"):
            model = _open(scorer)
            model.result.details["tokenizer"] = None  # the sentences are tokens already
            rates = [
                statistics.mean(
                    word in [row["word"] for row in guess(model, sentences[:n])]
                    for word, sentences in questions
                )
                for n in (1, 3, 10)
            ]
            yield Figure(
                f"`guess` with `{scorer}`: top 10 from 1, 3 and 10 sentences, words drawn {how}",
                ", ".join(f"{rate:.0%}" for rate in rates)
                + f"; the 10 commonest words {np.isin(hidden, commonest).mean():.0%}",
                f"{HIDDEN_WORDS} of the {len(eligible):,} words in 10 test sentences or more",
            )


@benchmark
def word_map():
    """Also draws the picture of docs/vectors.md."""
    model = _open("mlp").model
    laid = lay_out(Space(model), model.counts)
    words, points = np.array(laid.words), np.array(laid.points)
    colours = np.full(len(words), "#9aa1ab")
    for (name, members), colour in zip(GROUPS.items(), PALETTE, strict=False):
        inside = np.isin(words, members.split())
        colours[inside] = colour
        nearest = np.linalg.norm(points[inside, None] - points, axis=2).argsort()[:, 1:6]
        yield Figure(
            f"The map: {name} among the 5 points nearest to one of them",
            f"{inside[nearest].mean():.0%}; by chance {(inside.sum() - 1) / (len(words) - 1):.1%}",
            f"`scorer=mlp`, {inside.sum()} listed {name} among {len(words):,} words",
        )
    order = np.argsort(colours == "#9aa1ab", kind="stable")  # the groups get their labels first
    fields = {"words": words, "points": points, "colours": colours}
    picture = Path(__file__).parents[1] / "docs" / "images" / "map.png"
    draw(replace(laid, **{key: value[order].tolist() for key, value in fields.items()}), picture)
    Image.open(picture).convert("RGB").quantize(32, Image.Quantize.FASTOCTREE).save(
        picture, optimize=True
    )


@benchmark
def exports():
    model = _open("bilinear")
    sample = model.model.vocabulary.words[END + 1 :: 1000]
    ours = [[row["word"] for row in similar(model, word)] for word in sample]
    for name in ("vectors.vec", "vectors.bin"):
        nextword("export", scratch() / "window-bilinear", "-o", scratch() / name)
        loaded = KeyedVectors.load_word2vec_format(scratch() / name, binary=name.endswith("bin"))
        theirs = [[other for other, _ in loaded.most_similar(word)] for word in sample]
        same = sum(a == b for a, b in zip(ours, theirs, strict=True))
        yield Figure(
            f"gensim's 10 neighbours in an exported `{Path(name).suffix}`",
            f"the same, in order, for {same} of {len(sample)} words",
            "every 1,000th word of the vocabulary",
            "all",
            same == len(sample),
        )


def _sets():
    return {
        "WordSim-353": english_sets()["wordsim353"],
        "MEN": harness.public_data() / "wordsim" / "men-3000.txt",
        "SimLex-999": english_sets()["simlex999"],
    }


def _listed(scores):
    return ", ".join(f"{name} {score:.3f}" for name, score in scores.items())


def _train(scorer, threads):
    options = ["-o", scratch() / f"window-{scorer}", "--set", f"scorer={scorer}"]
    return nextword("train", "window", english_speech(), *options, "--threads", threads)


def _open(scorer):
    if not (scratch() / f"window-{scorer}").exists():
        _train(scorer, threads=2)
    return WordModel.open(scratch() / f"window-{scorer}", Runtime(threads=1))


def _similarity(scorer):
    model = _open(scorer).model
    scores = {name: evaluate_pairs(model, path) for name, path in _sets().items()}
    coverage = "coverage " + ", ".join(f"{score['coverage']:.1%}" for score in scores.values())
    return {name: score["spearman"] for name, score in scores.items()}, coverage


def _other_scores(scorer):
    model = _open(scorer).model
    ranked = evaluate_windows(model, Corpus.open(english_speech()), "test")
    yield Figure(
        f"`scorer={scorer}`: ranking accuracy on held-out windows",
        f"{ranked['ranking_accuracy']:.1%}; against rivals drawn by frequency "
        f"{ranked['ranking_accuracy_by_frequency']:.1%}",
        f"{ranked['windows']:,} test windows, 64 rivals each",
    )
    analogies = evaluate_pairs(model, english_sets()["analogies"])
    yield Figure(
        f"`scorer={scorer}`: analogies",
        f"{analogies['accuracy']:.1%}",
        f"word2vec's questions, coverage {analogies['coverage']:.1%}",
    )


if __name__ == "__main__":
    harness.main()
