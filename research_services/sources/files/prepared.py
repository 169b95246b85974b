"""From a file's bytes to all that the index stores about them. None of it depends on the path."""

from collections import Counter
from dataclasses import dataclass
from pathlib import PurePath

from pydantic import TypeAdapter

from research_core.catalogue import FileEntry, TableEntry
from research_core.pages import Section
from research_core.tables.describe import described
from research_core.text.languages import language_of
from research_core.text.terms import terms_by_line
from research_services.readers import formats
from research_services.readers.parsed import ParsedFile, label
from research_services.sources.files.cache import content_key
from research_services.sources.files.own_reports import is_report
from research_services.sources.files.parts import split

WHOLE_TOKENS = 3_000  # a section of this size is never cut
OPENING_WORDS = 16
BYTES_A_TOKEN = 4
SECTION = TypeAdapter(Section)


@dataclass(frozen=True)
class Indexed:
    """A section or a page, or a piece of a long one."""

    section: str  # as JSON, which is read only if the part is
    locator: str
    headings: tuple[str, ...]
    opening: str
    tokens: int
    terms: str  # line by line


@dataclass(frozen=True)
class Prepared:
    entry: FileEntry  # without its handle, path, address and version
    parts: list[Indexed]
    is_report: bool


def prepare(data: bytes, name: str) -> Prepared:
    parsed = formats.skim(data, name)
    is_rough = any(section.rough for section in parsed.sections)
    tables = (
        () if is_rough else described(parsed.sections, content_key(data, PurePath(name).suffix))
    )
    return prepared_from(parsed, name, tables, data)


def prepared_from(
    parsed: ParsedFile, name: str, tables: tuple[TableEntry, ...], data: bytes
) -> Prepared:
    sections = [part for section in parsed.sections for part in _whole_or_split(section)]
    texts = [section.text for section in sections]
    whole = "\n".join(texts)
    language = language_of(whole)
    heads = _running_heads(texts) if parsed.pages else set()
    parts = [_part(*pair, language, heads) for pair in zip(sections, texts, strict=True)]
    entry = FileEntry(
        kind=PurePath(name).suffix.lower().lstrip("."),
        pages=parsed.pages,
        sections=len(parts),
        tokens=sum(part.tokens for part in parts),
        language=language,
        date=parsed.date,
        title=parsed.title,
        opening=_opening(whole),
        tables=tables,
        problem=parsed.gap,
    )
    return Prepared(entry, parts, is_report(data, whole))


def tokens_in(text: str) -> int:
    """Roughly, and at no cost: it is worked out for every page of every file."""
    return len(text.encode(errors="replace")) // BYTES_A_TOKEN


def _whole_or_split(section: Section) -> list[Section]:
    return [section] if section.rough or tokens_in(section.text) <= WHOLE_TOKENS else split(section)


def _running_heads(pages: list[str]) -> set[str]:
    """The lines that open many pages, and so say nothing about any."""
    counts = Counter(line for text in pages for line in set(text[:400].splitlines()[:3]))
    return {line for line, count in counts.items() if count > max(len(pages) // 4, 2)}


def _part(section: Section, text: str, language: str, heads: set[str]) -> Indexed:
    return Indexed(
        section=SECTION.dump_json(section, exclude_defaults=True).decode(),
        locator=section.locator,
        headings=section.headings,
        opening=_opening(" ".join(line for line in text[:600].splitlines() if line not in heads)),
        tokens=tokens_in(text),
        terms=terms_by_line(text, language),
    )


def _opening(text: str) -> str:
    words = (word for word in text.lstrip()[:400].split() if word.strip("#|-_*"))
    return label(" ".join([*words][:OPENING_WORDS]))
