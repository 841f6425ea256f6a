"""Clustering that every method shares. Works on torch tensors, on whichever device holds them."""
