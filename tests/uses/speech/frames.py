"""Made-up frames, and a decoder that tries every alignment."""

import itertools
import json
import math
from collections import defaultdict

import numpy as np

LETTERS = ["<pad>", "|", *"ABCDEFGHIJKLMNOPQRSTUVWXYZ'"]


def said(labels, *frames):
    """A frame is a label, or a mapping of labels to probabilities. A blank follows each."""
    rows = np.full((2 * len(frames), len(labels)), 1e-9)
    rows[1::2, 0] = 1
    for row, frame in zip(rows[::2], frames, strict=True):
        for label, chance in (frame if isinstance(frame, dict) else {frame: 1}).items():
            row[labels.index(label)] = chance
    return np.log(rows).astype(np.float32)


def spoken(text, noise=0.0, seed=0):
    """Logits for `LETTERS`, in which noise sometimes puts a wrong letter first."""
    columns = [LETTERS.index(c) for c in text.upper().replace(" ", "|")]
    logits = np.random.default_rng(seed).normal(0, noise, (2 * len(columns), len(LETTERS)))
    logits[np.arange(len(columns)) * 2, columns] += 9
    logits[1::2, 0] += 16
    return logits.astype(np.float32)


def write_emissions(folder, texts, noise=0.0, seed=0):
    folder.mkdir()
    for number, text in enumerate(texts):
        np.save(folder / f"u{number:02}.npy", spoken(text, noise, seed + number).astype(np.float16))
    (folder / "labels.json").write_text(json.dumps(LETTERS))
    (folder / "ref.txt").write_text("".join(f"u{n:02} {text}\n" for n, text in enumerate(texts)))
    return folder


def every_text(log_probabilities, texts):
    """The log-probability of each text, summed over all alignments. Column 0 is the blank."""
    totals = defaultdict(float)
    for path in itertools.product(range(len(texts)), repeat=len(log_probabilities)):
        written = "".join(texts[label] for label, _ in itertools.groupby(path))
        chance = math.exp(
            sum(row[label] for row, label in zip(log_probabilities, path, strict=True))
        )
        totals[" ".join(written.split())] += chance
    return {text: math.log(total) for text, total in totals.items()}
