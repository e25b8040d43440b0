# The comparisons of Bengio et al. 2003, on WikiText-2: context, hidden layer, direct connections.

corpus:
  source:
    url: https://wikitext.smerity.com/wikitext-2-v1.zip
    checksum: md5:542ccefacc6c27f945fb54453812b3cd
  tokenized: true
  keep_blank_lines: true

models:
  trigram: {kind: ngram, order: 3}
  5-gram: {kind: ngram, order: 5}
  # The paper's network. Each one after it differs in what its name says.
  network: &network
    kind: nplm
    context: 4
    dim: 30
    hidden: 50
    direct: true
    activation: tanh
    normalize: false
    tied: false
    summary: 0
    dropout: 0
    max_epochs: 3
  shorter-context: {<<: *network, context: 2}
  no-hidden-layer: {<<: *network, hidden: 0}
  no-direct-connections: {<<: *network, direct: false, hidden: 100}
  more-features: {<<: *network, dim: 60}
  with-trigram: {kind: mix, from: [no-direct-connections, trigram]}
  nplm: {kind: nplm} # today's defaults, for contrast
