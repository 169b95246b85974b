"""Every edit that can be made to the research document: a `Kind` for each `Operation`."""

from research_core.document.operations.table import apply, describe, refusal, route_of

__all__ = ["apply", "describe", "refusal", "route_of"]
