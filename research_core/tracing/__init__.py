"""Checking that what a model wrote follows from its evidence."""

from research_core.tracing.check import untraced, untraced_in_question

__all__ = ["untraced", "untraced_in_question"]
