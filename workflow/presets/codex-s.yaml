# CoDEx-S: facts from Wikidata, with false ones that people checked (Safavi and Koutra 2020).

graph:
  source:
    - url: https://raw.githubusercontent.com/tsafavi/codex/master/data/triples/codex-s/train.txt
      checksum: sha256:64f93b7f314f3936a6f65739721429db3f6a7c8f5a1e1104ec3bb544f7434f59
    - url: https://raw.githubusercontent.com/tsafavi/codex/master/data/triples/codex-s/valid.txt
      checksum: sha256:3831c0e57daef03c3a18cdd1a72e370b496f696c5218883d35c7d2ab8a6a772c
    - url: https://raw.githubusercontent.com/tsafavi/codex/master/data/triples/codex-s/test.txt
      checksum: sha256:27127fcb34688c4778e88a39ef3c9b540807da846021e9d9685660ac1838aca1
    - url: https://raw.githubusercontent.com/tsafavi/codex/master/data/triples/codex-s/valid_negatives.txt
      checksum: sha256:c1d84860d6ee786419f1f118d0e9479c6614283b3e267afc158734389036901f
    - url: https://raw.githubusercontent.com/tsafavi/codex/master/data/triples/codex-s/test_negatives.txt
      checksum: sha256:d3fb32c41f3be26d09484ace571965806f1ade0ca712551b0de684c283cdbb22

models:
  complex: {kind: complex}
  rules: {kind: rules}
  mix: {kind: mix, from: [complex, rules]}
  plausibility: {kind: plausibility}
