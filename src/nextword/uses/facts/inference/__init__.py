"""How well the rest of a database supports a triple, whether or not it holds it."""
