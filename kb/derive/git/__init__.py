"""What the commits of a checkout show: the discussion that each came from, what landed, and what was reverted."""
