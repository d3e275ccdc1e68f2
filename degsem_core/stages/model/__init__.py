"""The pieces of an exported model: arrays that map from disk, top-k tables, and the `events` composer's space."""
