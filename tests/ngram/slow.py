"""N-gram models written the slow, obvious way, over words and dictionaries."""

import gzip
import math
from collections import Counter, defaultdict
from functools import cache

import numpy as np

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import Vocabulary
from nextword.ngram.estimate import estimate
from nextword.ngram.settings import Settings
from nextword.store.runtime import Runtime

ONE_THREAD = Runtime(threads=1)


def encode(lines, vocabulary):
    return Tokens.document(vocabulary.encode(w for line in lines for w in [*line.split(), "</s>"]))


def model_of(lines, unseen=(), runtime=ONE_THREAD, **settings):
    vocabulary = Vocabulary.of(sorted({*" ".join(lines).split(), *unseen}))
    return estimate(encode(lines, vocabulary), vocabulary, Settings(**settings), runtime)


def zipf_lines(seed, count, words):
    """Sentences in which words are as uneven as in real text, and depend on the word before."""
    rng = np.random.default_rng(seed)

    def sentence():
        ranks = rng.zipf(1.25, rng.integers(0, 14)) % words
        ranks[1:] = np.where(rng.random(len(ranks[1:])) < 0.4, ranks[:-1] // 2 + 3, ranks[1:])
        return " ".join(f"w{rank}" for rank in ranks)

    return [sentence() for _ in range(count)]


def occurrences(lines, order):
    counts = Counter()
    for line in lines:
        words = ("<s>", *line.split(), "</s>")
        for stop in range(2, len(words) + 1):
            counts.update(words[start:stop] for start in range(max(stop - order, 0), stop))
    return counts


def smoothed(lines, words, settings, discount):
    """p(word, context), where `discount(n, count)` is what an n-gram gives up."""
    seen = counts = occurrences(lines, settings.order)
    if settings.smoothing == "kneser-ney":
        before = Counter(ngram[1:] for ngram in seen)
        counts = {ngram: before[ngram] or count for ngram, count in seen.items()}
    followers = defaultdict(dict)
    for ngram, count in counts.items():
        followers[ngram[:-1]][ngram[-1]] = count

    @cache
    def distribution(context):
        n, total = len(context) + 1, sum(followers[context].values())
        lower = distribution(context[1:]) if context else dict.fromkeys(words, 1 / len(words))
        own = {
            word: count - discount(n, count)
            for word, count in followers[context].items()
            if seen[(*context, word)] > settings.threshold(n)
        }
        total += math.isclose(sum(own.values()), total)
        spare = 1 - sum(own.values()) / total
        if settings.smoothing == "kneser-ney" or n == 1 or len(own) == len(words):
            return {word: own.get(word, 0) / total + spare * lower[word] for word in words}
        unseen = sum(lower[word] for word in words if word not in own)
        return {w: own[w] / total if w in own else spare * lower[w] / unseen for w in words}

    return lambda word, context: distribution(context[::-1][: settings.order - 1][::-1])[word]


def arpa_entries(path):
    """(log10 probability, back-off) for each n-gram of a well-formed file."""
    data = path.read_bytes()
    text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
    entries, n = {}, 0
    for line in text.rpartition("\\data\\")[2].replace("<UNK>", "<unk>").split("\n"):
        fields = line.split()
        if line.startswith("\\"):
            n += 1
        elif n and fields:
            entries[tuple(fields[1 : n + 1])] = float(fields[0]), float([*fields, 0][n + 1])
    return entries


def arpa_score(entries, ngram):
    """The log10 probability of an n-gram's last word, and the length of the match."""
    if ngram in entries or len(ngram) == 1:
        return entries.get(ngram, [-100])[0], len(ngram)
    score, length = arpa_score(entries, ngram[1:])
    return entries.get(ngram[:-1], (0, 0))[1] + score, length


def histories(lines):
    """Each token of `lines`, after the words of its sentence."""
    for line in lines:
        words = ("<s>", *line.split(), "</s>")
        yield from ((words[i], words[:i]) for i in range(1, len(words)))


def context_sums(entries):
    """For the empty context and each that a file's `entries` have, its words' total probability."""
    words = [ngram[0] for ngram in entries if len(ngram) == 1 and ngram != ("<s>",)]
    contexts = {ngram[:-1] for ngram in entries}
    return [sum(10 ** arpa_score(entries, (*h, w))[0] for w in words) for h in contexts]


def is_closed(entries):
    return all(ngram[1:] in entries and ngram[:-1] in entries for ngram in entries if ngram[1:])
