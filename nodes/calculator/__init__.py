"""The calculator graph's state and operations."""
