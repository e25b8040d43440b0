"""Perplexity, ranking, similarity and mixtures."""
