"""pyctcdecode and flashlight-text on a folder of frames. They need a Python of their own.

    python ctc_peers.py PEER MODEL.klm VOCABULARY FOLDER '[[lm_weight, word_bonus, beam], ...]'

For each setting it prints a line of JSON: the transcripts, and the seconds without loading.
"""

import json
import math
import sys
import time
from pathlib import Path

import numpy as np


def pyctcdecode(model, words, labels):
    from pyctcdecode import build_ctcdecoder

    decoder = build_ctcdecoder(labels, model, words)

    def configure(lm_weight, word_bonus, beam):
        decoder.reset_params(alpha=float(lm_weight), beta=float(word_bonus))
        return lambda frames: decoder.decode(frames, beam_width=beam)

    return configure


def flashlight(model, words, labels):
    """As torchaudio's `ctc_decoder` sets it up, but with pruning as tight as pyctcdecode's."""
    from flashlight.lib.text import decoder as fl
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary

    columns = {label: column for column, label in enumerate(labels)}
    words = [word for word in words if {*word} <= columns.keys()]
    blank, space, dictionary = columns["<pad>"], columns["|"], Dictionary([*words, "<unk>"])
    scorer, trie = KenLM(model, dictionary), fl.Trie(len(labels), space)
    start = scorer.start(False)
    for number, word in enumerate(words):
        trie.insert([*map(columns.get, word), space], number, scorer.score(start, number)[1])
    trie.smear(fl.SmearingMode.MAX)

    def configure(lm_weight, word_bonus, beam):
        options = fl.LexiconDecoderOptions(
            beam_size=beam,
            beam_size_token=8,
            beam_threshold=10,
            lm_weight=lm_weight * math.log(10),
            word_score=word_bonus,
            unk_score=-math.inf,
            sil_score=0,
            log_add=False,
            criterion_type=fl.CriterionType.CTC,
        )
        search = fl.LexiconDecoder(options, trie, scorer, space, blank, len(words), [], False)

        def decode(frames):
            search.decode_begin()
            search.decode_step(frames.ctypes.data, *frames.shape)
            search.decode_end()
            return " ".join(words[word] for word in search.get_best_hypothesis().words if word >= 0)

        return decode

    return configure


def main(peer, model, vocabulary, folder, settings):
    labels = [label.lower() for label in json.loads(Path(folder, "labels.json").read_text())]
    words = Path(vocabulary).read_text().split()[2:]
    configure = {"pyctcdecode": pyctcdecode, "flashlight": flashlight}[peer](model, words, labels)
    utterances = [np.load(file).astype(np.float32) for file in sorted(Path(folder).glob("*.npy"))]
    for setting in json.loads(settings):
        decode, started = configure(*setting), time.perf_counter()
        texts = [decode(frames) for frames in utterances]
        print(json.dumps({"texts": texts, "seconds": time.perf_counter() - started}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
