# What the pipeline builds. Every key is in nextword's manual, under Parameters.
# `nextword preset` lists other files to start from.

corpus:
  # A file or folder of your own, {url: ..., checksum: ...} or {wiki: simplewiki}.
  # This one is the start of the English Wikipedia, as the gensim package ships it.
  source: wikipedia-excerpt
  style: written # or speech: lower case, no punctuation

graph:
  source: family-trees # or a file, folder or archive of triples, or a wiki's dump
  splits: 5 # scores are means over this many random splits

trees:
  random: {kind: random}
  learned: {kind: learned, from: hlbl-random}

# Each entry is a row of the report and a run in MLflow: a name, its kind, and any settings.
# The sizes and epochs here keep the first run short. Without them each network chooses its own
# from the text, takes longer and scores better.
models:
  kneser-ney: {kind: ngram, order: 5}
  katz: {kind: ngram, order: 3, smoothing: katz}
  nplm:
    kind: nplm
    seed: 1
    dim: 64
    hidden: 128
    dropout: 0.15
    samples: 255
    max_epochs: 2
  lbl: {kind: lbl, dim: 64, dropout: 0.15, samples: 255, max_epochs: 2}
  serial: {kind: serial, max_tokens: 100000, max_epochs: 1}
  hlbl-random: {kind: hlbl, tree: random, dim: 64, max_epochs: 2}
  hlbl: {kind: hlbl, tree: learned, dim: 64, max_epochs: 2}
  lstm: {kind: lstm, dim: 64, hidden: 128, samples: 511, max_epochs: 3}
  window: {kind: window, max_epochs: 2}
  mix: {kind: mix, from: [kneser-ney, lstm], cache: true}

  family-net: {kind: family-net}
  complex: {kind: complex}
  rules: {kind: rules}
  path-net: {kind: path-net}
  plausibility: {kind: plausibility}
