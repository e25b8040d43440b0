"""Shrinking an n-gram model to a number of n-grams, or to a file size."""
