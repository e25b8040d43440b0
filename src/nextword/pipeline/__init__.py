"""The Snakemake workflow: its plan, its jobs, MLflow and the project around them."""
