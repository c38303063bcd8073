"""Spaces in the files and objects of other tools, in and out."""
