"""What lasts across threads."""

from research_services.library.library import DamagedLibrary, Library

__all__ = ["DamagedLibrary", "Library"]
