rule tree:
    """A binary tree over the vocabulary, for each entry under `trees:`.

    As `nextword tree KIND data/corpus -o data/trees/NAME [--from MODEL]`.
    """
    input:
        corpus=RUN.reads("data/corpus"),
        model=RUN.reads("data/models/*"),  # its `from`
    output:
        "data/trees/{name}/{fingerprint}.json",
    log:
        "logs/tree/{name}.{fingerprint}.log",
    priority: RUN.priority
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="4h",
        gpu=RUN.gpus,
    message:
        "Building the tree {wildcards.name}"
    shell:
        "{NEXTWORD} step tree {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " --gpus {resources.gpu} 2>&1 | tee {log:q} >&2"


rule train:
    """One model, for each entry under `models:`. After a kill it resumes from its checkpoint.

    As `nextword train KIND DATA -o data/models/NAME [--tree TREE] [--from MODEL]`.
    """
    input:
        data=RUN.reads("data/corpus", "data/graph"),
        tree=RUN.reads("data/trees/*"),  # its `tree`
        bases=RUN.reads("data/models/*"),  # its `from`
    output:
        "data/models/{name}/{fingerprint}.json",
    log:
        "logs/train/{name}.{fingerprint}.log",
    priority: RUN.priority
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="24h",
        gpu=RUN.gpus,
    message:
        "Training {wildcards.name}"
    shell:
        "{NEXTWORD} step train {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " --gpus {resources.gpu} 2>&1 | tee {log:q} >&2"
