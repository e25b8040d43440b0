"""A network that chooses among an n-gram model's likeliest words."""
