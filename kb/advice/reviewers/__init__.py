"""Who should look at a change."""
