"""Training, importing and searching word vectors."""
