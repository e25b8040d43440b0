"""The verbs of speech: decoding frames, and rescoring lists."""
