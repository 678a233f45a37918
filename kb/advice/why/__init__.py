"""From a line in a git checkout to the review that it went through."""
