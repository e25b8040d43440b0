"""Triple models."""
