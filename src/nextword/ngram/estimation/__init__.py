"""The stages of `ngram.estimate`."""
