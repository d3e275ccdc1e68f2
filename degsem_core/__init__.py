"""Building: corpus readers, parsers, event rules, the Spark stages and the on-disk format."""

__version__ = "0.2.0"
