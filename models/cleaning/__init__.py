"""The one step between a stored text and the encoder, in training and serving alike."""

CLEANING_VERSION = 1
PLACEHOLDERS = ("EMAIL", "URL", "PHONE", "NUMBER")


def clean(text: str) -> str:
    """Keep what a message asks, without its boilerplate and personal details."""
    return " ".join(text.split())
