"""Finds each operation's `Kind` among the modules of this folder."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, get_args, get_type_hints

from research_core.document.records import Document, Operation
from research_core.document.rules import Kind, MemoryRoute


def _kinds() -> dict[str, type[Kind[Any]]]:
    """By `op`. A forgotten one stops the import, before any thread can hold its operation."""
    for module in iter_modules([str(Path(__file__).parent)]):
        import_module(f"{__package__}.{module.name}")
    kinds = {}
    for data in get_args(Operation):
        own = [kind for kind in Kind.__subclasses__() if kind.data() is data]
        (op,) = get_args(get_type_hints(data)["op"])
        if len(own) != 1 or op in kinds:
            raise TypeError(f"{data.__name__} needs one Kind, and an `op` that no other has.")
        kinds[op] = own[0]
    return kinds


_KINDS = _kinds()


def refusal(document: Document, operation: Operation) -> str | None:
    """The first rule that the operation breaks, or None."""
    return next(_kind(operation).check(document), None)


def apply(document: Document, operation: Operation) -> Document:
    return _kind(operation).apply(document)


def describe(operation: Operation) -> str:
    return _kind(operation).describe()


def route_of(operation: Operation) -> MemoryRoute:
    return _kind(operation).route


def _kind(operation: Operation) -> Kind[Any]:
    return _KINDS[operation["op"]](operation)
