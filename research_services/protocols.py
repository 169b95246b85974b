"""The two extension points."""

from typing import Protocol

from prompts.request import R, Request
from research_core.limits import Allowance, Price
from research_core.pages import Page


class Source(Protocol):
    """Turns a query into pages. No match is an empty list; a failure raises `ServiceError`."""

    name: str
    cost_usd: float  # the most that one search costs

    async def search(self, query: str) -> list[Page]: ...


class Model(Protocol):
    """Turns a typed request into its typed reply, and charges every attempt to the allowance."""

    async def reply(self, request: Request[R], allowance: Allowance) -> R: ...


async def close(service: object) -> None:
    """Only a source or a model that holds something open needs an `aclose`."""
    if aclose := getattr(service, "aclose", None):
        await aclose()


def reading_price(model: Model) -> Price | None:
    """Only a model that is paid for needs a `reading_price`."""
    price: Price | None = getattr(model, "reading_price", None)
    return price
