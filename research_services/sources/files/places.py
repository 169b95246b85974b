"""Which parts of a file "pages 3-5", "section 6.2" or a heading's words stand for."""

import re
from collections.abc import Mapping, Sequence

from research_core.text.english import STOP_WORDS
from research_core.text.terms import words
from research_services.sources.files.index import PartLabel

_PAGES = re.compile(r"(?:pages?|pp?\.?|slides?)? ?([\d, ]|[-–]|to|and)+", re.IGNORECASE)
_RANGE = re.compile(r"(\d{1,9})(?: ?(?:[-–]|to) ?(\d{1,9}))?")
_NUMBERED = re.compile(r"(?:\D\S* )?(\d[\w.]*)")  # "6.2", "section 6.2", "item 1a"
_AROUND_A_NAME = re.compile(r"^(?:the )?(?:(?:section|chapter) )?| (?:section|chapter)$")


def numbers_of(part: str, places: Sequence[PartLabel]) -> list[int]:
    """A heading stands for all that is under it. No words stand for the whole file."""
    part = " ".join(part.split())
    if not part:
        return [place.number for place in places]
    if _PAGES.fullmatch(part) and (paged := _on_pages(part, places)):
        return paged
    found = best_fitting(part, {place.number: [place.locator, *place.headings] for place in places})
    # In print, a section ends on the page where the next one starts.
    following = {place.number for place in places if place.locator.startswith("page ")}
    return sorted({*found, *following.intersection(number + 1 for number in found)})


def best_fitting(part: str, names: Mapping[int, Sequence[str]]) -> list[int]:
    """The keys of those that are called so, or else have those words, or else that number."""
    labels = {key: [" ".join(words(name)) for name in own if name] for key, own in names.items()}
    wanted = " ".join(words(part))
    for wording in (wanted, _AROUND_A_NAME.sub("", wanted)):
        for fits in (str.__eq__, _has_words, _has_number):
            if found := [n for n in labels if any(fits(label, wording) for label in labels[n])]:
                return found
    # "The note on stock" is "Note 7: Stock", whose number may differ from year to year.
    named = set(words(part)) - STOP_WORDS
    if len(named) < 2 or _NUMBERED.fullmatch(wanted):
        return []
    return [n for n in labels if any(named.issubset(label.split()) for label in labels[n])]


def _on_pages(part: str, places: Sequence[PartLabel]) -> list[int]:
    ranges = [range(int(first), int(last or first) + 1) for first, last in _RANGE.findall(part)]
    return [
        place.number
        for place in places
        if (page := re.match(r"(?:page|slide) (\d+)", place.locator))
        and any(int(page[1]) in pages for pages in ranges)
    ]


def _has_words(label: str, wanted: str) -> bool:
    return not _NUMBERED.fullmatch(wanted) and f" {wanted} " in f" {label} "


def _has_number(label: str, wanted: str) -> bool:
    """Section 6 is "6 Rent", "Section 6" and "6.2 Arrears", but not page 6 or "For 6 years"."""
    if not (numbered := _NUMBERED.fullmatch(wanted)):
        return False
    kind = wanted.removesuffix(numbered[1])
    return bool(re.match(rf"(?:{re.escape(kind)})?{re.escape(numbered[1])}(?:$|[ .])", label))
