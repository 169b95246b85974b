"""What lasts across threads."""

from research_services.library.library import Library

__all__ = ["Library"]
