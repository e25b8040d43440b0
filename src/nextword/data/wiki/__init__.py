"""From the pages of a dump to plain articles."""
