"""Summaries of the whole file, of one person and of one topic."""
