"""The jobs that models are put to, beside the tools that people use for them."""
