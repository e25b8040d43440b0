"""Neural models of words."""
