"""Clustering of unit vectors, which every method shares."""
