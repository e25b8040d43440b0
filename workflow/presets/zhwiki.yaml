# The Chinese Wikipedia, from its newest dump, cut into words and written in one script.

corpus:
  source:
    wiki: zhwiki
    date: newest # sources.lock pins the date
    parts: null # or only the first few of the dump's files
  chinese_script: simplified # or traditional
  max_vocab: 100000
  held_out: 0.002 # so that held-out articles come from the whole dump

trees:
  huffman: {kind: huffman}

models:
  kneser-ney: {kind: ngram, order: 5, prune: [0, 0, 1]}
  nplm: {kind: nplm, max_epochs: 1}
  hlbl: {kind: hlbl, tree: huffman, max_epochs: 1}
  window: {kind: window, scorer: bilinear, max_epochs: 1}
  mix: {kind: mix, from: [kneser-ney, nplm], cache: true}
