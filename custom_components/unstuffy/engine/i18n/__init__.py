"""Message keys, and their translation through one catalog for each language."""
