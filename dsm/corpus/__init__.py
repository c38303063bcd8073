"""The columnar token store, and the readers and annotators that fill it."""
