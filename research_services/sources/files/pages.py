"""From stored sections to what a reader is shown. A skimmed page is laid out when first read."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from pydantic import TypeAdapter

from research_core.pages import Page, Section
from research_services.readers import formats
from research_services.readers.parsed import ParsedFile, Unreadable
from research_services.readers.workers import Job
from research_services.sources.files.cache import Cache
from research_services.sources.files.index import Stored
from research_services.sources.files.prepared import SECTION, tokens_in
from research_services.sources.files.walk import file_version

_PAGES_AT_ONCE = 100  # well within a worker's time limit
_PARSED = TypeAdapter(ParsedFile)

Chosen = tuple[Stored, int, Section]  # a file, and a section of it with its number


def pages_of(wanted: Sequence[Chosen], cache: Cache, job: Job) -> list[Page]:
    rough: dict[Stored, list[Section]] = {}
    for file, _, section in wanted:
        if section.rough:
            rough.setdefault(file, []).append(section)
    final = {file.id: _laid_out(file, sections, cache, job) for file, sections in rough.items()}
    return [
        Page.of(
            [final.get(file.id, {}).get(section.locator, section)],
            address=file.entry.address,
            title=file.entry.label,
            locator=section.locator,
            date=file.entry.date,
            origin="files",
            version=file.entry.version,
            number=number,
            file_language=file.entry.language,
        )
        for file, number, section in wanted
    ]


def within(wanted: Sequence[Chosen], tokens: float) -> list[Chosen]:
    before = accumulate((tokens_in(section.text) for _, _, section in wanted), initial=0)
    pairs = zip(wanted, before, strict=False)
    return [each for each, spent in pairs if spent < tokens or not each[2].rough]


def whole(file: Stored, cache: Cache, job: Job) -> ParsedFile:
    if not (parsed := cache.get(file.key, "whole", _PARSED)):
        parsed = job.run(formats.read, _contents(file), file.entry.path)
        cache.put(file.key, "whole", _PARSED, parsed)
    return parsed


def _laid_out(file: Stored, rough: Iterable[Section], cache: Cache, job: Job) -> dict[str, Section]:
    """By locator. A page that cannot be laid out is still read, as it was skimmed."""
    known = {each.locator: cache.get(file.key, each.locator, SECTION) for each in rough}
    missing = sorted(int(locator.split()[-1]) for locator in known if not known[locator])
    with suppress(Unreadable):
        for start in range(0, len(missing), _PAGES_AT_ONCE):
            numbers = missing[start : start + _PAGES_AT_ONCE]
            for section in job.run(formats.lay_out, _contents(file), file.entry.path, numbers):
                cache.put(file.key, section.locator, SECTION, section)
                known[section.locator] = section
    return {locator: section for locator, section in known.items() if section}


def _contents(file: Stored) -> bytes:
    data = formats.contents(Path(file.entry.address))
    if file_version(file.entry.address) != file.entry.version:
        raise Unreadable("it changed while it was being read")
    return data
