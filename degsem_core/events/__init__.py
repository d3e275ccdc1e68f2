"""The event rules of §5.1.1, as array operations on a token table. Nothing here needs Spark."""
