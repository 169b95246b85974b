"""The nodes that the memory agent's executor routes to."""
