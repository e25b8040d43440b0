"""N-best lists, rescoring and decoding."""
