"""Cleaning, words and language: what happens to a text before it is encoded."""
