"""Phrase vectors, from which the learned composers of §6.1.2 are regressed."""
