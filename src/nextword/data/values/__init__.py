"""Dates and numbers: their one form, and the ways in which people write them."""
