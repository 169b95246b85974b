"""Choosing what a reader is shown."""

from research_core.passages.selection import best_passages, names_subject, passage_tokens

__all__ = ["best_passages", "names_subject", "passage_tokens"]
