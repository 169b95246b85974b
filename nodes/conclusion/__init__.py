"""The last node of every run, and the writing of its answer."""
