"""Word vectors on 16M words of English: quality and speed beside gensim, guessing, and the map."""

import statistics
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image

from benchmarks.support import harness
from benchmarks.support.datasets import english_speech, english_speech_text
from benchmarks.support.harness import Figure, benchmark, nextword, scratch
from nextword.base.vocabulary import END, Vocabulary
from nextword.data.corpus.stored import Corpus
from nextword.metrics.similarity import Space
from nextword.metrics.word_sets import english_sets
from nextword.neural.vectors.skipgram import SkipGram
from nextword.neural.vectors.window.learner import BilinearLearner
from nextword.report.vectors.layout import PALETTE, commonest, lay_out
from nextword.report.vectors.picture import draw
from nextword.store.runtime import Runtime
from nextword.verbs.load import WordModel
from nextword.verbs.train import train
from nextword.verbs.vectors import evaluate_pairs, evaluate_windows, guess, similar

# What ours and gensim's are given alike, beside the tokens and one thread.
ALIKE = {"dim": 100, "context": 5, "max_epochs": 5, "subsample": 6e-5}
MODELS = {
    "mlp": {"scorer": "mlp"},
    "mlp-epoch": {"scorer": "mlp", "max_epochs": 1},
    "bilinear": {"scorer": "bilinear"},
    "alike": {"scorer": "bilinear"} | ALIKE,
}
GENSIM = """
import sys
import numpy as np
from gensim.models import Word2Vec
text, out, dim, context, epochs, subsample = sys.argv[1:]
model = Word2Vec(
    corpus_file=text, sg=1, vector_size=int(dim), window=int(context), epochs=int(epochs),
    sample=float(subsample), workers=1, min_count=1,
)
np.savez(out, words=model.wv.index_to_key, vectors=model.wv.vectors)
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
def alike():
    seconds = _train("alike").cpu_seconds
    yield _like_for_like("`scorer=bilinear`", _open("alike").model, seconds)


@benchmark
def gensim_skipgram():
    yield _like_for_like("gensim's skip-gram", *_gensim())


@benchmark
def choices():
    """The alternatives to `bilinear`'s defaults. MEN alone chooses among them."""
    model, out = _open("alike").model, scratch() / "window-variant"
    layout = BilinearLearner.layout._replace(rival_power=0.75)
    if not out.exists():
        with mock.patch.object(BilinearLearner, "layout", layout):
            train("window", english_speech(), out, MODELS["alike"], Runtime(device="cpu"))
    scorer, variant = model.scorer, WordModel.open(out, Runtime(threads=1)).model
    models = {"as it is": model, "rivals by their counts to the power 3/4": variant}
    for name, table in {
        "`r` alone": scorer.features - scorer.features.mean(0),
        "`q` alone": scorer.targets - scorer.targets.mean(0),
        "not centred": scorer.word_vectors(),
    }.items():
        models[name] = SkipGram(model.vocabulary, table.numpy())
    scores = {name: evaluate_pairs(own, _sets()["MEN"])["spearman"] for name, own in models.items()}
    yield Figure(
        "`scorer=bilinear`: its defaults and their alternatives, on MEN",
        _listed(scores),
        "Spearman; 100 features and 5 epochs; one run each",
    )
    best = max(scores, key=scores.get)
    yield Figure(
        "Like for like: `scorer=bilinear`, as MEN alone would choose it",
        _quality(models[best]),
        f"The best of the row above: {best}. No other set had a part in that choice",
    )


@benchmark
def bilinear():
    yield Figure("`scorer=bilinear`: Spearman", *_similarity(_open("bilinear").model))
    yield from _other_scores("bilinear")


@benchmark
def mlp_training():
    yield Figure(
        "`scorer=mlp`: one of its 6 epochs",
        f"{_train('mlp-epoch').cpu_seconds:.0f} s",
        "processor time of the whole command on 1 thread, with `max_epochs=1`",
    )


@benchmark
def mlp():
    yield Figure("`scorer=mlp`: Spearman", *_similarity(_open("mlp").model))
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
    """Also draws the picture of docs/models/vectors.md."""
    model = _open("mlp").model
    laid = lay_out(*commonest(Space(model), model.counts))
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
    picture = Path(__file__).parents[2] / "docs" / "images" / "map.png"
    draw(replace(laid, **{key: value[order].tolist() for key, value in fields.items()}), picture)
    Image.open(picture).convert("RGB").quantize(32, Image.Quantize.FASTOCTREE).save(
        picture, optimize=True
    )


@benchmark
def exports():
    from gensim.models import KeyedVectors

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
        "SimLex-999": english_sets()["simlex999"],
        "MEN": harness.public_data() / "wordsim" / "men-3000.txt",
    }


def _listed(scores):
    return ", ".join(f"{name} {score:.3f}" for name, score in scores.items())


def _train(name):
    options = [f"--set={key}={value}" for key, value in MODELS[name].items()]
    options += ["-o", scratch() / f"window-{name}", "--threads=1", "--device=cpu"]
    return nextword("train", "window", english_speech(), *options)


def _open(name):
    if not (scratch() / f"window-{name}").exists():
        _train(name)
    return WordModel.open(scratch() / f"window-{name}", Runtime(threads=1))


def _gensim():
    """Its vectors, and the processor's seconds."""
    out = scratch() / "skipgram.npz"
    arguments = english_speech_text(), out, *ALIKE.values()
    timing = harness.run([sys.executable, "-c", GENSIM, *arguments])
    with np.load(out) as saved:
        vectors = np.pad(saved["vectors"], ((END + 1, 0), (0, 0)))
        return SkipGram(Vocabulary.of(saved["words"].tolist()), vectors), timing.cpu_seconds


def _quality(model):
    analogies = evaluate_pairs(model, english_sets()["analogies"])["accuracy"]
    return f"{_similarity(model)[0]}; analogies {analogies:.1%}"


def _like_for_like(name, model, seconds):
    return Figure(
        f"Like for like: {name}",
        f"{_quality(model)}; {seconds:.0f} s",
        "Spearman, accuracy, and the processor time of the whole command. Each has the same "
        "tokens, 100 features, 5 words a side, 5 epochs, a subsampling threshold of 6e-5 and 1 "
        "thread; the rest is its default, and gensim reads a `corpus_file`; one run each",
    )


def _similarity(model):
    scores = {name: evaluate_pairs(model, path) for name, path in _sets().items()}
    coverage = ", ".join(f"{score['coverage']:.1%}" for score in scores.values())
    listed = _listed({name: score["spearman"] for name, score in scores.items()})
    return listed, f"default settings; coverage {coverage}"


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
