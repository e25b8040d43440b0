# The Simple English Wikipedia, from its newest dump: its text, and the facts in its infoboxes.

corpus:
  source: &dump {wiki: simplewiki, date: newest} # sources.lock pins the date
  max_vocab: 50000
  held_out: 0.01

graph:
  source: *dump # which is downloaded once

trees:
  random: {kind: random}
  learned: {kind: learned, from: hlbl-random}

models:
  kneser-ney: {kind: ngram, order: 5}
  nplm: {kind: nplm}
  hlbl-random: {kind: hlbl, tree: random}
  hlbl: {kind: hlbl, tree: learned}
  window: {kind: window, scorer: bilinear}
  mix: {kind: mix, from: [kneser-ney, nplm], cache: true}

  complex: {kind: complex}
  rules: {kind: rules}
  facts: {kind: mix, from: [complex, rules]}
