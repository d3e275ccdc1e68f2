"""What users type, as events: words, roles, sentences and tables."""
