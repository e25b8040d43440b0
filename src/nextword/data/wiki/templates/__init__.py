"""What templates become in prose."""
