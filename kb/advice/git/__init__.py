"""From lines and revisions in a git checkout to the discussions that reviewed them."""
