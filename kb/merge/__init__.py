"""From the records of a cluster of inputs to finished discussions. Pure, and blind to the order of arrival."""
