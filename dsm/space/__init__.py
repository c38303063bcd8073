"""Semantic spaces: counting, weighting, reduction, projection and neighbours."""
