"""Rebuild headings, paragraphs and tables from words that only know their place on a page."""
