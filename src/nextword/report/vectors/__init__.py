"""Word vectors in the report."""
