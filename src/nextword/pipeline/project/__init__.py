"""Making and looking after a project."""
