"""Text as people write it: decoding, HTML, Markdown, attributions, trailers and dates."""
