"""From all sightings in a cluster to finished discussions. Pure, and blind to the order of arrival."""
