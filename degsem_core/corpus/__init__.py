"""Finding corpus files, and turning each format into text to parse or into the one token table."""
