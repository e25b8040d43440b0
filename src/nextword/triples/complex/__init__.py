"""ComplEx, and its fused training step."""
