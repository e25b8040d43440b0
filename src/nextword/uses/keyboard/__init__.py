"""Completing, continuing and filling in text."""
