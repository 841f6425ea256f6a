class ModelError(Exception):
    """A failure whose message tells a user the cause and the remedy."""
