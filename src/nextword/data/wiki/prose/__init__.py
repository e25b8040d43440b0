"""From wikitext to plain paragraphs."""
