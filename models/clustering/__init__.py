"""Clustering that every method shares. `kmeans` and `silhouette` take torch tensors, on any device."""
