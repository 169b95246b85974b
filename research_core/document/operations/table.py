"""The list of operations. mypy fails on one that is in the union and has no kind."""

from typing import Any, assert_never

from research_core.document.operations import closures, findings, notes, questions, rows
from research_core.document.records import Document
from research_core.document.rules import Kind, MemoryRoute

Operation = (
    findings.AddFinding
    | findings.AddEvidence
    | findings.Withdraw
    | questions.AddQuestion
    | questions.ReviseQuestion
    | questions.Reopen
    | closures.CloseComplete
    | closures.ClosePartial
    | notes.BeginTurn
    | notes.LogUnhelpful
    | notes.Reflect
    | rows.SetTable
    | rows.AddRows
)


def _kind(operation: Operation) -> Kind[Any]:
    match operation["op"]:
        case "add_finding":
            return findings.AddFindingKind(operation)
        case "add_evidence":
            return findings.AddEvidenceKind(operation)
        case "withdraw":
            return findings.WithdrawKind(operation)
        case "add_question":
            return questions.AddQuestionKind(operation)
        case "revise_question":
            return questions.ReviseQuestionKind(operation)
        case "reopen":
            return questions.ReopenKind(operation)
        case "close_complete":
            return closures.CloseCompleteKind(operation)
        case "close_partial":
            return closures.ClosePartialKind(operation)
        case "begin_turn":
            return notes.BeginTurnKind(operation)
        case "log_unhelpful":
            return notes.LogUnhelpfulKind(operation)
        case "reflect":
            return notes.ReflectKind(operation)
        case "set_table":
            return rows.SetTableKind(operation)
        case "add_rows":
            return rows.AddRowsKind(operation)
        case _:
            assert_never(operation)


def refusal(document: Document, operation: Operation) -> str | None:
    """The first rule that the operation breaks, or None."""
    return next(_kind(operation).check(document), None)


def apply(document: Document, operation: Operation) -> Document:
    return _kind(operation).apply(document)


def describe(operation: Operation) -> str:
    return _kind(operation).describe()


def route_of(operation: Operation) -> MemoryRoute:
    return _kind(operation).route
