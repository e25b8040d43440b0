"""Decoding a CTC recogniser's frames with a language model."""
