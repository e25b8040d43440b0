"""What a run shows: its steps as they go, in place of Snakemake's bookkeeping."""
