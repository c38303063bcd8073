"""The experiments of each paper, as tables."""
