"""Plain text."""

from research_services.readers.decoding import decode
from research_services.readers.document import Document, Section


def read(data: bytes) -> Document:
    return Document([Section("", decode(data, "it"))])
