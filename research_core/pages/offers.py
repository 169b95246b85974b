"""What a reader may ask for."""

from typing_extensions import TypedDict


class Offer(TypedDict):
    """Something that a reader has not been shown, and may ask for."""

    label: str
    path: str
    number: int  # of the section in its file
