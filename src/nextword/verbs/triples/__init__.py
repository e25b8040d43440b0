"""The verbs of triple models."""
