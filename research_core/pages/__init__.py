"""What a source returns, down to the lines that a finding quotes."""

from research_core.pages.page import Citation, Line, Page, Passage

__all__ = ["Citation", "Line", "Page", "Passage"]
