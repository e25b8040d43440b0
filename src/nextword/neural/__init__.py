"""Word models, their output layers and their fused kernels."""
