# One stage, since Snakemake knows best what is left to do: see docs/architecture.md.
stages:
  pipeline:
    cmd:
      - PATH="$PATH:$DVC_ROOT/.venv/bin" snakemake
      # DVC records params.yaml as it is now, which must be as Snakemake read it.
      - cmp params.yaml .nextword/params.yaml
    # DVC cannot see an edit to your own text, or an upgrade of the package.
    always_changed: true
    params:
      - params.yaml:
    outs:
      - data/downloads: {persist: true}
      - data/articles: {persist: true}
      - data/tokens: {persist: true}
      - data/corpus: {persist: true}
      - data/corpora: {persist: true}
      - data/facts: {persist: true}
      - data/graph: {persist: true}
      - data/graphs: {persist: true}
      - data/trees: {persist: true}
      - data/models: {persist: true}
      - data/exports: {persist: true}
      - data/scores: {persist: true}
      - data/rescorings: {persist: true}
      - data/decodings: {persist: true}
      - data/report: {persist: true}
      - data/timings: {persist: true}
      - reports/index.html: {persist: true}
      - reports/curves: {persist: true}
      - reports/metrics.json: {persist: true, cache: false}
      - sources.lock: {persist: true, cache: false}

metrics:
  - reports/metrics.json

plots:
  - reports/curves:
      x: step
      y: validation
