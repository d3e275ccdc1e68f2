"""The graph in GraphFrames, and its statistics. Nothing else needs the GraphFrames jar."""
