"""Teaching an n-gram model by any language model."""
