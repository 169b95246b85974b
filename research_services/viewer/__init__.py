"""A cited place in a file as a person would look it up, with the quoted words marked."""

from research_services.viewer.matching import Highlight
from research_services.viewer.viewer import Viewer

__all__ = ["Highlight", "Viewer"]
