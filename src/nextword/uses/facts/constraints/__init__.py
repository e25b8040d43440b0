"""What nearly always holds in a database, and the facts that break it."""
