"""The last stage, which gathers all that the scorer reads into one folder."""
