"""Vocabularies, splits and token arrays."""
