"""The analysis subagent: it has formulas and queries written, and code works through them."""
