"""A network that reasons along paths, and has no vector for any entity."""
