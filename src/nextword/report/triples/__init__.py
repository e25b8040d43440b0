"""Triple models in the report."""
