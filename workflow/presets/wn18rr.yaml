# WN18RR: relations between WordNet's senses (Dettmers et al. 2018).

graph:
  source:
    url: https://github.com/TimDettmers/ConvE/raw/master/WN18RR.tar.gz
    checksum: sha256:1eb9152f804c140d163462c0d49f65e5a0b30ab5fbb375c5e3353c11a6249060

models:
  complex: {kind: complex}
  rules: {kind: rules}
  mix: {kind: mix, from: [complex, rules]}
