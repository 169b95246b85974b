"""The exact arithmetic of the calculator graph."""
