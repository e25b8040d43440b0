"""The tables that a person reads and marks."""
