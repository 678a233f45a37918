"""Past review, brought to someone who is writing or reading a patch."""
