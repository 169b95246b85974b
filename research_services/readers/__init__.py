"""One reader for each format turns bytes into sections and tables."""
