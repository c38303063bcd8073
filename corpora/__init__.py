"""The catalogue and the sample text, installed as the data package `dsm_corpora`."""
