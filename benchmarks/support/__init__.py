"""What the topics share: data sets, timing and the peers' drivers."""
