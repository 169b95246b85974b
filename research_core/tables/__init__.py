"""Rules for queries: how columns are typed, what a statement may do, and how its result reads."""
