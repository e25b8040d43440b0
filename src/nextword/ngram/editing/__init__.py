"""What merging, pruning and distilling share: a model in arrays that can be changed."""
