"""Turns texts into vectors. Only `network` and `export` import torch."""
