"""An e-mail, with each attachment that can be read."""

from dataclasses import replace
from email import message_from_bytes, policy
from email.message import MIMEPart

from research_core.pages import Content, Section
from research_core.pages.markup import parse
from research_services.readers import formats
from research_services.readers.decoding import decode
from research_services.readers.html import content_of
from research_services.readers.parsed import (
    Link,
    ParsedFile,
    TooLarge,
    Unreadable,
    check_length,
    label,
)

MAX_ATTACHMENTS = 100

_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read(data: bytes) -> ParsedFile:
    message = message_from_bytes(data, policy=policy.default)
    headers = [f"{name}: {label(message[name])}" for name in _HEADERS if message[name]]
    if not headers:
        raise ValueError("no message in it")
    sections, gaps = [Section.of([*headers, *_body(message)], "message")], []
    attachments = _attachments(message)
    if len(attachments) > MAX_ATTACHMENTS:
        raise TooLarge(f"it has more than {MAX_ATTACHMENTS} attachments")
    for name, attached in attachments:
        try:
            parsed = formats.read(attached, name)
        except Unreadable as problem:
            gaps.append(f"attachment {name}: {problem}")
            continue
        gaps += [f"attachment {name}: {parsed.gap}"] if parsed.gap else []
        for section in parsed.sections:
            locator = ", ".join(filter(None, [f"attachment {name}", section.locator]))
            sections.append(replace(section, locator=locator, headings=(name, *section.headings)))
        check_length(sum(len(section.text) for section in sections))
    sent = getattr(message["Date"], "datetime", None)
    day = sent.date().isoformat() if sent else None
    return ParsedFile(sections, label(message["Subject"] or ""), day, "; ".join(gaps) or None)


def _body(message: MIMEPart) -> list[Content]:
    """HTML if there is any, since the plain copy has lost its tables and what was struck out."""
    if message.get_content_type() == "multipart/mixed":  # text may go on after an attachment
        parts = (part for part in message.iter_parts() if not part.get_filename())
        return [item for part in parts for item in _body(part)]
    body = message.get_body(("html", "plain"))
    if body is None:
        return []
    text = decode(_bytes(body), "it", body.get_content_charset())
    content = content_of(text) if body.get_content_subtype() == "html" else parse(text)
    return [item for item in content if not isinstance(item, Link)]


def _attachments(part: MIMEPart) -> list[tuple[str, bytes]]:
    """Without the pictures that the message shows in its text, such as a signature's logo."""
    name = label(part.get_filename() or "")
    if part.get_content_type() == "message/rfc822":
        return [
            (f"{name.removesuffix('.eml') or 'message'}.eml", next(part.iter_parts()).as_bytes())
        ]
    if part.is_multipart():
        return [each for inner in part.iter_parts() for each in _attachments(inner)]
    is_logo = (
        part.get_content_maintype() == "image" and part["Content-ID"] and not part.is_attachment()
    )
    return (
        [(name or "without a name", _bytes(part))]
        if (name or part.is_attachment()) and not is_logo
        else []
    )


def _bytes(part: MIMEPart) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""
