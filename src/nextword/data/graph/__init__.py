"""Triples, their splits, and the family trees."""
