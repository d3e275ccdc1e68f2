"""Training the learned event model."""
