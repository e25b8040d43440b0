"""Files of facts that are not tables."""
