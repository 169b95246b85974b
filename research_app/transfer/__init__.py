"""Exporting a thread as one file, and importing it elsewhere."""
