"""Result folders, settings and the protocols that every model follows."""
