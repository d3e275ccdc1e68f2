"""The composer of §6.3.2."""
