"""The service: HTTP API, storage, file formats, console and command line."""
