"""What a source returns, down to the lines that a finding quotes."""

from research_core.pages.page import Citation, Line, Page, Passage
from research_core.pages.sections import Content, Heading, Section
from research_core.pages.tables import Cells, Table

__all__ = ["Cells", "Citation", "Content", "Heading", "Line", "Page", "Passage", "Section", "Table"]
