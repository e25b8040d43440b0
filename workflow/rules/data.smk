rule fetch:
    """Download and verify one file. A cluster's nodes often have no way out, so it runs here."""
    input:
        RUN.upstream("fetch"),
    output:
        RUN.receipt("fetch"),
    log:
        RUN.log("fetch"),
    priority: RUN.priority("fetch")
    localrule: True
    threads: RUN.needs("fetch", "threads")
    resources:
        mem_mb=RUN.needs("fetch", "mem_mb"),
        runtime="12h",
        gpu=RUN.needs("fetch", "gpus"),
    message:
        "Fetching {wildcards.name}"
    shell:
        RUN.command


rule extract:
    """One part of a dump becomes plain articles."""
    input:
        RUN.upstream("extract"),
    output:
        RUN.receipt("extract"),
    log:
        RUN.log("extract"),
    priority: RUN.priority("extract")
    threads: RUN.needs("extract", "threads")
    resources:
        mem_mb=RUN.needs("extract", "mem_mb"),
        runtime="4h",
        gpu=RUN.needs("extract", "gpus"),
    message:
        "Extracting articles from {wildcards.name}"
    shell:
        RUN.command


rule tokenize:
    """One part's articles become tokens. A dump of a single part skips this step."""
    input:
        RUN.upstream("tokenize"),
    output:
        RUN.receipt("tokenize"),
    log:
        RUN.log("tokenize"),
    priority: RUN.priority("tokenize")
    threads: RUN.needs("tokenize", "threads")
    resources:
        mem_mb=RUN.needs("tokenize", "mem_mb"),
        runtime="2h",
        gpu=RUN.needs("tokenize", "gpus"),
    message:
        "Tokenizing {wildcards.name}"
    shell:
        RUN.command


rule corpus:
    """The parts are gathered: one vocabulary, and three splits of token ids."""
    input:
        RUN.upstream("corpus"),
    output:
        RUN.receipt("corpus"),
    log:
        RUN.log("corpus"),
    priority: RUN.priority("corpus")
    threads: RUN.needs("corpus", "threads")
    resources:
        mem_mb=RUN.needs("corpus", "mem_mb"),
        runtime="6h",
        gpu=RUN.needs("corpus", "gpus"),
    message:
        "Building the corpus"
    shell:
        RUN.command


rule graph:
    """Triples, with their splits."""
    input:
        RUN.upstream("graph"),
    output:
        RUN.receipt("graph"),
    log:
        RUN.log("graph"),
    priority: RUN.priority("graph")
    threads: RUN.needs("graph", "threads")
    resources:
        mem_mb=RUN.needs("graph", "mem_mb"),
        runtime="1h",
        gpu=RUN.needs("graph", "gpus"),
    message:
        "Building the graph"
    shell:
        RUN.command
