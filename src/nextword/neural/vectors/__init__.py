"""Models that give word vectors and no probabilities."""
