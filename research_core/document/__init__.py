"""The research document: its records, its operations, and what follows from them."""
