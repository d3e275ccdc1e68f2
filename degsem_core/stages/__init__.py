"""The stages of a build. Each reads a folder and writes a folder."""
