"""The model on disk, and the weights and vectors that it holds."""
