rule score:
    """One model's figures on the test split, with samples and pictures for the report.

    As `nextword evaluate data/models/NAME DATA`, with the settings under `scores:`.
    NAME@CORPUS is a model's scores on a corpus that is not its own.
    """
    input:
        model=RUN.reads("data/models/*"),
        data=RUN.reads(*CORPORA, *GRAPHS),
        word_sets=RUN.reads("data/downloads/*"),
    output:
        "data/scores/{name}/{fingerprint}.json",
    log:
        "logs/score/{name}.{fingerprint}.log",
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="4h",
        gpu=RUN.gpus,
    message:
        "Scoring {wildcards.name}"
    shell:
        "{NEXTWORD} step score {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " --gpus {resources.gpu} &> {log:q}"


rule rescore:
    """A language model reorders a recogniser's n-best lists, for each one under `rescore:`.

    As `nextword rescore data/models/NAME NBEST --tune TUNE`.
    """
    input:
        model=RUN.reads("data/models/*"),
        nbest_lists=RUN.reads("data/downloads/*"),
    output:
        "data/rescorings/{name}/{fingerprint}.json",
    log:
        "logs/rescore/{name}.{fingerprint}.log",
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="2h",
        gpu=RUN.gpus,
    message:
        "Rescoring with {wildcards.name}"
    shell:
        "{NEXTWORD} step rescore {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " --gpus {resources.gpu} &> {log:q}"


rule decode:
    """A language model guides the search through a recogniser's frames, for each under `decode:`.

    As `nextword decode data/models/NAME EMISSIONS --tune TUNE`.
    """
    input:
        model=RUN.reads("data/models/*"),
        frames=RUN.reads("data/downloads/*"),
    output:
        "data/decodings/{name}/{fingerprint}.json",
    log:
        "logs/decode/{name}.{fingerprint}.log",
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="4h",
        gpu=RUN.gpus,
    message:
        "Decoding with {wildcards.name}"
    shell:
        "{NEXTWORD} step decode {output:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " --gpus {resources.gpu} &> {log:q}"


rule report:
    """The scoreboard and its page."""
    input:
        models=RUN.reads("data/models/*"),
        data=RUN.reads(*CORPORA, *GRAPHS),
        scores=RUN.reads("data/scores/*", "data/rescorings/*", "data/decodings/*"),
    output:
        RUN.receipts[-1],  # in data/report
        "reports/metrics.json",
        "reports/index.html",
    log:
        "logs/report.log",
    threads: RUN.threads
    resources:
        mem_mb=RUN.mem_mb,
        runtime="1h",
        gpu=0,
    message:
        "Writing reports/index.html"
    shell:
        "{NEXTWORD} step report {output[0]:q} --threads {threads} --mem-mb {resources.mem_mb}"
        " &> {log:q}"
