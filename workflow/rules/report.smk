rule score:
    """One model's figures on the test split."""
    input:
        RUN.upstream("score"),
    output:
        RUN.receipt("score"),
    log:
        RUN.log("score"),
    threads: RUN.needs("score", "threads")
    resources:
        mem_mb=RUN.needs("score", "mem_mb"),
        runtime="4h",
        gpu=RUN.needs("score", "gpus"),
    message:
        "Scoring {wildcards.name}"
    shell:
        RUN.command


rule rescore:
    """One language model reorders a recogniser's n-best lists."""
    input:
        RUN.upstream("rescore"),
    output:
        RUN.receipt("rescore"),
    log:
        RUN.log("rescore"),
    threads: RUN.needs("rescore", "threads")
    resources:
        mem_mb=RUN.needs("rescore", "mem_mb"),
        runtime="2h",
        gpu=RUN.needs("rescore", "gpus"),
    message:
        "Rescoring with {wildcards.name}"
    shell:
        RUN.command


rule report:
    """The scoreboard and its page."""
    input:
        RUN.upstream("report"),
    output:
        RUN.receipts[-1],
        "reports/metrics.json",
        "reports/index.html",
    log:
        RUN.log("report"),
    threads: RUN.needs("report", "threads")
    resources:
        mem_mb=RUN.needs("report", "mem_mb"),
        runtime="1h",
        gpu=RUN.needs("report", "gpus"),
    message:
        "Writing reports/index.html"
    shell:
        RUN.command
