"""N-best lists and rescoring."""
