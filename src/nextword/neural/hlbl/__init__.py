"""The hierarchical log-bilinear model, and its fused training step."""
