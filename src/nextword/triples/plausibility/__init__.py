"""The probability that a triple is true."""
