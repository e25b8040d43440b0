"""Predict the next word, and the missing member of a triple."""
