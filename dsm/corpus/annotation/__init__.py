"""Raw text to tags, lemmas and trees, with spaCy's models."""
