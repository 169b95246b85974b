"""Queries over whole tables, on DuckDB."""
