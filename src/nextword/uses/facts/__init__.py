"""Finding what is wrong in a database, and what is missing from it."""
