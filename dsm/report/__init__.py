"""Charts, and the folder that a study writes."""
