# FB15k-237: facts from Freebase (Toutanova and Chen 2015).

graph:
  source:
    url: https://github.com/TimDettmers/ConvE/raw/master/FB15k-237.tar.gz
    checksum: sha256:311df7930f842a02979eaa7a802484a6afe62303c07f915f1e6edbc30cbe05e8

models:
  complex: {kind: complex}
  rules: {kind: rules}
  mix: {kind: mix, from: [complex, rules]}
