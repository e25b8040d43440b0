"""ComplEx."""
