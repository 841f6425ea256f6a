"""Intents, people's decisions about them, and what a job inherits."""
