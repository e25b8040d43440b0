"""Perplexity, ranking, similarity and intervals."""
