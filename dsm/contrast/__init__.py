"""Shifts between usages, their destinations, and their controls."""
