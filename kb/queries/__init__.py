"""The read layer: what is shown of a discussion, a person, a topic and the whole file."""
