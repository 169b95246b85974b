"""What a reader may ask for: something that it has not been shown."""

from typing import final

from typing_extensions import TypedDict

from research_core.pages.page import Citation


@final
class SectionOffer(TypedDict):
    label: str
    path: str
    number: int  # of the section in its file


@final
class PageOffer(TypedDict):
    label: str
    address: str
    beside: Citation  # of the page that led here
    is_link: bool  # else it is the rest of that page, or the full text of that abstract


Offer = SectionOffer | PageOffer
