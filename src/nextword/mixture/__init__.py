"""Mixtures of language models or of triple models, and caches."""
