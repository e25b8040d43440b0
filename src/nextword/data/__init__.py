"""From the files that users have to corpora and graphs."""
