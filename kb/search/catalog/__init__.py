"""What filters, facets and the scan of vectors need of every message, as arrays in memory."""
