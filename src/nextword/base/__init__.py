"""What every package may use: errors, settings, progress, kernels and the model protocols."""
