"""Bytes in, records out. Nothing here knows of SQLite, of a model, or of the `kb` package."""
