# WikiText-2, tokenized as it is published, with every kind of language model.
# Merity et al. 2016, CC BY-SA.

corpus:
  source:
    url: https://wikitext.smerity.com/wikitext-2-v1.zip
    checksum: md5:542ccefacc6c27f945fb54453812b3cd
  tokenized: true
  keep_blank_lines: true # the published perplexities count their end marks

trees:
  random: {kind: random}
  learned: {kind: learned, from: hlbl-random}
  joined: {kind: learned, from: hlbl-random, copies: 4}

models:
  kneser-ney: {kind: ngram, order: 5}
  katz: {kind: ngram, order: 3, smoothing: katz}
  nplm: {kind: nplm}
  lbl: {kind: lbl}
  lstm: {kind: lstm}
  transformer: {kind: transformer}
  serial: {kind: serial}
  hlbl-random: {kind: hlbl, tree: random}
  hlbl: {kind: hlbl, tree: learned}
  hlbl-joined: {kind: hlbl, tree: joined}
  mix: {kind: mix, from: [kneser-ney, nplm], cache: true}
  best: {kind: mix, from: [lstm, transformer, kneser-ney], cache: true}
