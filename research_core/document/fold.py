"""The document is the fold of its operations. Nothing here changes its arguments."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from research_core.document.contents import empty_document
from research_core.document.operations import apply
from research_core.document.records import Document, Operation
from research_core.document.reopening import without_lost_evidence

_OPERATIONS = TypeAdapter(list[Annotated[Operation, Field(discriminator="op")]])
_DOCUMENT = TypeAdapter(Document)


def reduce_document(document: Document, writes: Sequence[Any]) -> Document:
    """The state's reducer. A write is a list of operations, or a whole document from Studio.

    A reducer that raises breaks its thread for good, so a malformed write is skipped.
    """
    document = document or empty_document()
    for write in writes:
        with suppress(ValueError, LookupError):
            if not isinstance(write, dict):
                document = fold(document, _OPERATIONS.validate_python(write))
            elif "findings" in write:
                edited = _DOCUMENT.validate_python(empty_document() | write)
                document = without_lost_evidence(edited, "Its evidence was removed.")
    return document


def fold(document: Document, operations: Iterable[Operation]) -> Document:
    for operation in operations:
        document = apply(document, operation)
    return document
