"""Finding what is wrong in a database."""
