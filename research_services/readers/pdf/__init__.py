"""PDFs: a section for each page."""

from research_services.readers.pdf.pages import lay_out, read, skim

__all__ = ["lay_out", "read", "skim"]
