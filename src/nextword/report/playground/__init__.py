"""The playground: a page on which to try models, and the JSON interface behind it."""
