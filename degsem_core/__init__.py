"""Building: corpus readers, parsers, event rules, the Spark stages and the on-disk format."""
