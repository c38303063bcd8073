"""The pattern language, the occurrences that it finds, and their concordances."""
