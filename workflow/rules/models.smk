rule tree:
    """A binary tree over the vocabulary, perhaps learned from a model."""
    input:
        RUN.upstream("tree"),
    output:
        RUN.receipt("tree"),
    log:
        RUN.log("tree"),
    priority: RUN.priority("tree")
    threads: RUN.needs("tree", "threads")
    resources:
        mem_mb=RUN.needs("tree", "mem_mb"),
        runtime="4h",
        gpu=RUN.needs("tree", "gpus"),
    message:
        "Building the tree {wildcards.name}"
    shell:
        RUN.command


rule train:
    """One model of any kind. After a kill it resumes from its checkpoint."""
    input:
        RUN.upstream("train"),
    output:
        RUN.receipt("train"),
    log:
        RUN.log("train"),
    priority: RUN.priority("train")
    threads: RUN.needs("train", "threads")
    resources:
        mem_mb=RUN.needs("train", "mem_mb"),
        runtime="24h",
        gpu=RUN.needs("train", "gpus"),
    message:
        "Training {wildcards.name}"
    shell:
        RUN.command
