# What the pipeline builds. Every key is in nextword's manual, under Parameters.
# `nextword preset` lists other files to start from.

corpus:
  # A file or folder of your own, {url: ..., checksum: ...} or {wiki: simplewiki}.
  # This one is the start of the English Wikipedia, as the gensim package ships it.
  source: wikipedia-excerpt
  style: written # or speech: lower case, no punctuation

graph:
  source: family-trees # or a file, folder or archive of triples
  splits: 20 # scores are means over this many random splits

trees:
  random: {kind: random}
  learned: {kind: learned, from: hlbl-random}

# Each entry is a row of the report and a run in MLflow: a name, its kind, and any settings.
models:
  kneser-ney: {kind: ngram, order: 5}
  katz: {kind: ngram, order: 3, smoothing: katz}
  nplm:
    kind: nplm
    seed: 1
  lbl: {kind: lbl}
  serial: {kind: serial}
  hlbl-random: {kind: hlbl, tree: random}
  hlbl: {kind: hlbl, tree: learned}
  window: {kind: window}
  mix: {kind: mix, from: [kneser-ney, nplm], cache: true}

  family-net: {kind: family-net}
  complex: {kind: complex}
  rules: {kind: rules}
  plausibility: {kind: plausibility}
