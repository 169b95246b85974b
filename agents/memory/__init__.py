"""The memory agent: it reads what a search found, and edits the research document."""
