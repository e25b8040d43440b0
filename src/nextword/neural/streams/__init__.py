"""What `lstm` and `transformer` share: they read texts from left to right, and carry a memory."""
