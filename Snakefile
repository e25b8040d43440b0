# From text and triples to models, their scores and one report. See docs/architecture.md.
#
# A rule writes a result folder, and last of all a receipt inside it, which stands for the folder
# as an input or output. The receipt is named by the fingerprint of everything that shapes the
# result, so a step runs when its receipt is missing, whatever the times of the files.
#
# `nextword upgrade` replaces this file and workflow/rules/. Rules of your own go in workflow/local/.

import shlex
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

from nextword.pipeline.run import Run

# The steps that params.yaml asks for. RUN.reads(FOLDERS) is those of the folders that a step needs.
RUN = Run(workflow, version=3)
# `nextword step` calls one function of nextword.pipeline.run.actions.
NEXTWORD = f"{shlex.quote(sys.executable)} -m nextword"
CORPORA = "data/corpus", "data/corpora/*"
GRAPHS = "data/graph", "data/graphs/*"


wildcard_constraints:
    name="[^/]+",
    fingerprint="[0-9a-f]{12}",


include: "workflow/rules/data.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/report.smk"


for own_rules in sorted(Path("workflow/local").glob("[!.]*.smk")):

    include: own_rules


rule all:
    """Every step, and every output that has no wildcard."""
    default_target: True
    input:
        RUN.receipts,
        [str(path) for each in workflow.rules if not each.has_wildcards() for path in each.output],
    message:
        "Everything is built"


onstart:
    RUN.start()


onsuccess:
    RUN.finish()


onerror:
    RUN.finish()
