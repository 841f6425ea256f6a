"""Texts and arrays in, arrays out: no SQL, HTTP, Celery or pydantic."""
