"""Counting and weighting hyperedges."""
