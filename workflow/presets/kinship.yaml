# Kinship: Alyawarra kinship terms (Denham; Kemp et al. 2006).

graph:
  source:
    url: https://github.com/TimDettmers/ConvE/raw/master/kinship.tar.gz
    checksum: sha256:a3cb9ca67213eb38133aebc12901195e283d844ebd59f1a6cbf2d4fa12ced4e6

models:
  complex: {kind: complex}
  rules: {kind: rules}
  mix: {kind: mix, from: [complex, rules]}
