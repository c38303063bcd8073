"""Noun2Verb (Yu, El Sanyoura and Xu 2020): interpreting and generating denominal verbs."""
