"""The experiments of Yu, El Sanyoura and Xu (2020), on nouns that no model was trained on."""
