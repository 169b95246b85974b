"""The calculator: the first lesson's one agent."""
