"""From a query's words and vector to an order of messages."""
