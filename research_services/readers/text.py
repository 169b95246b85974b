"""Plain text."""

from research_core.pages import Section
from research_core.pages.markup import parse
from research_services.readers.decoding import decode
from research_services.readers.parsed import ParsedFile


def read(data: bytes) -> ParsedFile:
    return ParsedFile([Section.of(parse(decode(data, "it")))])
