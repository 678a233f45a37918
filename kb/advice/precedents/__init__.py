"""For each hunk of a diff, what was said before about that code."""
