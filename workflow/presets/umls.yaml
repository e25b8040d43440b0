# UMLS: relations between medical concepts (McCray 2003).

graph:
  source:
    url: https://github.com/TimDettmers/ConvE/raw/master/umls.tar.gz
    checksum: sha256:26223aa91f0ec8db2324e0f489b9a4425e04d1d0df72ce5cfd62af4b91aee6fd

models:
  complex: {kind: complex}
  rules: {kind: rules}
  mix: {kind: mix, from: [complex, rules]}
