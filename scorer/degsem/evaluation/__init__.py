"""Benchmarks: reading them, scoring them, and the analyses of chapters 6 and 7."""
