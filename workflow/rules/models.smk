rule tree:
    """A binary tree over the vocabulary, for each entry under `trees:`.

    As `nextword tree KIND data/corpus -o data/trees/NAME [--from MODEL]`.
    """
    input:
        corpus=RUN.reads(*CORPORA),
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
        " --gpus {resources.gpu} &> {log:q}"


rule train:
    """One model, for each entry under `models:`. After a kill it resumes from its checkpoint.

    As `nextword train KIND DATA -o data/models/NAME [--tree TREE] [--from MODEL]`, or as
    `nextword merge`, `prune` or `distill`. A model that was made elsewhere is stored here too.
    """
    input:
        data=RUN.reads(*CORPORA, *GRAPHS),
        tree=RUN.reads("data/trees/*"),  # its `tree`
        bases=RUN.reads("data/models/*"),  # its `from`
        files=RUN.reads("data/downloads/*"),  # its `source` or `vocab`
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
    params:
        title=RUN.title,
    message:
        "{params.title}"
    shell:
        "{NEXTWORD} step train {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " --gpus {resources.gpu} &> {log:q}"


if RUN.exports:

    rule export:
        """The files under `exports:`.

        As `nextword export data/models/NAME -o data/exports/FILE`.
        """
        input:
            models=RUN.reads("data/models/*", rule="export"),
        output:
            RUN.exports,  # in data/exports
        log:
            "logs/export.log",
        threads: RUN.plan.steps[RUN.exports[0]].resources.threads
        resources:
            mem_mb=RUN.plan.steps[RUN.exports[0]].resources.mem_mb,
            runtime="4h",
            gpu=0,
        message:
            "Writing data/exports"
        shell:
            "{NEXTWORD} step export {output[0]:q} --threads {threads} --mem-mb {resources.mem_mb}"
            " &> {log:q}"
