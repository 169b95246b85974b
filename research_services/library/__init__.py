"""What lasts across threads."""

from research_services.library.damage import DamagedLibrary
from research_services.library.library import Library

__all__ = ["DamagedLibrary", "Library"]
