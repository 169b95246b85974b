"""Word documents, by way of HTML, so that headings and merged cells are handled once."""

import mammoth  # type: ignore[import-untyped]

from research_services.readers.html import content_of
from research_services.readers.parsed import ParsedFile, open_office_file

MAX_XML_MB = 12

_STYLES = "p[style-name='Title'] => h1:fresh"


def read(data: bytes) -> ParsedFile:
    converted = mammoth.convert_to_html(
        open_office_file(data, MAX_XML_MB), style_map=_STYLES, convert_image=lambda image: []
    )
    return ParsedFile.outlined(content_of(converted.value))
