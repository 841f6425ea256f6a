"""Bytes to utterances and back: no database, no HTTP."""
