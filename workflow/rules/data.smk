# A source that is a file or folder of your own is read where it lies. It is no input to Snakemake:
# its checksum is in the fingerprint.


rule fetch:
    """Download one file of a `url` or `wiki` source, and verify its checksum.

    A cluster's nodes often have no way out, so it runs here.
    """
    output:
        "data/downloads/{name}/{fingerprint}.json",
    log:
        "logs/fetch/{name}.{fingerprint}.log",
    priority: RUN.priority
    localrule: True
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="12h",
        gpu=0,
    message:
        "Fetching {wildcards.name}"
    shell:
        "{NEXTWORD} step fetch {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " &> {log:q}"


rule extract:
    """One part of a dump becomes plain articles.

    As `nextword extract DUMP`, with the settings under `extract:`.
    """
    input:
        dump=RUN.reads("data/downloads/*"),
    output:
        "data/articles/{name}/{fingerprint}.json",
    log:
        "logs/extract/{name}.{fingerprint}.log",
    priority: RUN.priority
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="4h",
        gpu=0,
    message:
        "Extracting articles from {wildcards.name}"
    shell:
        "{NEXTWORD} step extract {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " &> {log:q}"


rule tokenize:
    """One part's articles become tokens. A dump of a single part skips this step.

    The first half of `nextword corpus`, with the settings under `corpus:`.
    """
    input:
        articles=RUN.reads("data/articles/*"),
        texts=RUN.reads("data/downloads/*"),
        vocabularies=RUN.reads(*CORPORA, "data/models/*"),  # its corpus's `vocab`
    output:
        "data/tokens/{name}/{fingerprint}.json",
    log:
        "logs/tokenize/{name}.{fingerprint}.log",
    priority: RUN.priority
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="2h",
        gpu=0,
    message:
        "Tokenizing {wildcards.name}"
    shell:
        "{NEXTWORD} step tokenize {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " &> {log:q}"


rule corpus:
    """One vocabulary, and three splits of token ids, for `corpus:` and each entry under `corpora:`.

    As `nextword corpus TEXT... -o data/corpora/NAME`.
    """
    input:
        texts=RUN.reads("data/downloads/*", "data/articles/*"),
        tokenized_parts=RUN.reads("data/tokens/*"),
        vocabularies=RUN.reads(*CORPORA, "data/models/*"),  # its `vocab`
    output:
        "data/{folder}/{fingerprint}.json",
    log:
        "logs/{folder}.{fingerprint}.log",
    wildcard_constraints:
        folder="corpus|corpora/[^/]+",
    priority: RUN.priority
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="6h",
        gpu=0,
    params:
        title=RUN.title,
    message:
        "{params.title}"
    shell:
        "{NEXTWORD} step corpus {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " &> {log:q}"


rule facts:
    """A dump's infoboxes become triples, for a graph whose source is a dump.

    As `nextword facts DUMP...`, with the settings under `extract:`.
    """
    input:
        dump=RUN.reads("data/downloads/*"),
    output:
        "data/facts/{name}/{fingerprint}.json",
    log:
        "logs/facts/{name}.{fingerprint}.log",
    priority: RUN.priority
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="12h",
        gpu=0,
    message:
        "Reading the infoboxes for {wildcards.name}"
    shell:
        "{NEXTWORD} step facts {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " &> {log:q}"


rule graph:
    """Triples, with their splits, for `graph:` and each entry under `graphs:`.

    As `nextword graph TRIPLES -o data/graphs/NAME`.
    """
    input:
        triples=RUN.reads("data/downloads/*", "data/facts/*"),
    output:
        "data/{folder}/{fingerprint}.json",
    log:
        "logs/{folder}.{fingerprint}.log",
    wildcard_constraints:
        folder="graph|graphs/[^/]+",
    priority: RUN.priority
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="1h",
        gpu=0,
    params:
        title=RUN.title,
    message:
        "{params.title}"
    shell:
        "{NEXTWORD} step graph {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " &> {log:q}"
