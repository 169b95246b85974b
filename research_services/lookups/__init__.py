"""Each kind of look-up turns a question into the excerpts that the memory agent reads."""
