"""Streams of bytes, and the archives and compressed files in them."""
