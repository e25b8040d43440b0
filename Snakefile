# From text and triples to models, their scores and one report. See docs/architecture.md.
#
# Each rule's output is a receipt, named by the fingerprint of everything that shapes the result
# beside it. So a step runs when its receipt is missing, whatever the times of the files.

from snakemake.utils import min_version

min_version("9.27")

from nextword.pipeline.run import Run

RUN = Run(workflow)


wildcard_constraints:
    name="[^/]+",
    fingerprint="[0-9a-f]{12}",


include: "workflow/rules/data.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        RUN.receipts,
        "reports/metrics.json",
        "reports/index.html",
    message:
        "Everything is built"


onstart:
    RUN.start()


onsuccess:
    RUN.finish()


onerror:
    RUN.finish()
