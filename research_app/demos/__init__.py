"""Plays the scripted cases, and checks how they went."""

from research_app.demos.player import play
from research_services.demos import cases

__all__ = ["cases", "play"]
