"""The HTTP API: one router for each resource, with its schemas."""
