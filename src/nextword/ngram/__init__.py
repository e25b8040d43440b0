"""N-gram models: count, smooth, prune, query, ARPA."""
