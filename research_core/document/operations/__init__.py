"""Every edit that can be made to the research document.

An operation is plain JSON with its own ids and timestamps, so replaying it always gives the same
document. Beside each stands its `Kind`, and `table.py` lists them all.
"""

from research_core.document.operations.closures import CloseComplete, ClosePartial
from research_core.document.operations.findings import Withdraw
from research_core.document.operations.notes import BeginTurn, Reflect
from research_core.document.operations.rows import AddRows, SetTable
from research_core.document.operations.table import Operation, apply, describe, refusal, route_of

__all__ = [
    "AddRows",
    "BeginTurn",
    "CloseComplete",
    "ClosePartial",
    "Operation",
    "Reflect",
    "SetTable",
    "Withdraw",
    "apply",
    "describe",
    "refusal",
    "route_of",
]
