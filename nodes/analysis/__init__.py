"""The nodes that the analysis subagent routes to."""
