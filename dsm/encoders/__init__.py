"""Encoders turn groups of occurrences into vectors."""
