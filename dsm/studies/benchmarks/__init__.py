"""Word benchmarks: similarity, analogies, categories and phrases."""
