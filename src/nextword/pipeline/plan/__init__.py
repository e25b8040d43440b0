"""From `params.yaml` to fingerprinted steps."""
