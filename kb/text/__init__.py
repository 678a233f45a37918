"""Prose: its sentences, tokens and cue phrases, and a linear classifier over them."""
