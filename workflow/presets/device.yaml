# A Wikipedia and a folder of your own text become one ARPA file that fits a device.
# Put your text in domain/. The file lands in data/exports/.

corpora:
  general:
    source: {wiki: simplewiki} # or any other, such as ukwiki
    style: speech # lower case and no punctuation, as a recogniser hears it
    max_vocab: 50000
    held_out: 0.01
  domain:
    source: domain/
    vocab: general # its words and its rules for cutting text,
    add_words: true # and every word that only your text has

models:
  general: {kind: ngram, corpus: general, order: 4}
  domain: {kind: ngram, corpus: domain, order: 4}
  merged: {kind: merge, from: [general, domain], corpus: domain} # the weights suit your text
  device: {kind: prune, from: merged, size: 20M}

exports:
  device.arpa: device
