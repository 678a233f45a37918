"""Parsers of text that was saved or copied from a page: mail threads, transcripts and robots' notices."""
