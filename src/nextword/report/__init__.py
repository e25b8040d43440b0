"""Scores, figures and the HTML page."""
