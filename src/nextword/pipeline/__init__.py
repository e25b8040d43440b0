"""Parameters, fingerprints, MLflow and workspaces."""
