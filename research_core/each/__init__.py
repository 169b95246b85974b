"""Going through every file: the table of an `each` or `compare` look-up, and what fills it."""
