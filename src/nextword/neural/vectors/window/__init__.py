"""Word vectors from ranking windows."""
