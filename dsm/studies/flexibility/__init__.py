"""Li, Thomas, Xu and Rudzicz (2020), "Word class flexibility: a deep contextualized approach"."""
