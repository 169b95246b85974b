"""Checking that what a model wrote follows from its evidence."""

from research_core.tracing.check import untraced

__all__ = ["untraced"]
