"""What a run may choose. Keys and base URLs are not here: see `Environment`."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from research_core.errors import WrongCall, flag_of

QUOTES = "quotes"
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
# A follow-up inherits the thread's sources, model and limits, but not these.
ONE_TURN_ONLY = {"length", "review", "stepwise", "fresh", "pace"}


class Settings(BaseModel):
    """Settings for one run. A thread keeps them until a later run changes them."""

    # Servers add keys of their own to a run's context.
    model_config = ConfigDict(extra="ignore", frozen=True, allow_inf_nan=False)

    docs: list[str] = Field(
        default=[], description="Files and folders to search, among those in RESEARCH_DOCS."
    )
    search: list[str] = Field(
        default=[], description="Any of perplexity, tavily, searxng, wikipedia, openalex, mcp:NAME."
    )
    model: str | None = Field(
        default=None,
        description="One model for every role, or 'quotes' to quote sources without a model.",
    )
    reader_model: str | None = Field(
        default=None, description="A cheaper model for reading search results."
    )
    reasoning_effort: Effort | None = Field(
        default=None, description="For every role. Unless set: the model's own, and least to read."
    )
    length: Literal["brief", "report"] = Field(
        default="brief", description="A brief answer, or a report in sections."
    )
    review: bool = Field(default=False, description="Wait for approval of the plan.")
    stepwise: bool = Field(default=False, description="Ask the model before every single step.")
    fresh: bool = Field(default=False, description="Reuse nothing from earlier threads.")
    include_sites: list[str] = Field(default=[], description="Use web pages from these sites only.")
    exclude_sites: list[str] = Field(default=[], description="Use no web page from these sites.")
    since: date | None = Field(default=None, description="Use no web page dated before this day.")
    until: date | None = Field(default=None, description="Use no web page dated after this day.")
    max_searches: int | None = Field(
        default=None, ge=0, description="Searches a turn: 30 unless set, 60 for a report."
    )
    max_model_calls: int | None = Field(
        default=None, ge=0, description="Model calls a turn: 100 unless set, more with searches."
    )
    max_tokens: int | None = Field(
        default=None, ge=0, description="Tokens a turn, in and out: no limit unless set."
    )
    max_cost: float | None = Field(
        default=None, ge=0, description="Dollars a turn: 1 unless set, 3 for a report."
    )
    max_seconds: float | None = Field(
        default=None, gt=0, description="Seconds a turn: 600 unless set, 1,200 for a report."
    )
    context_tokens: int = Field(
        default=9_000, ge=2_000, description="The window that a prompt and its reply must fit."
    )
    pace: float = Field(default=0, ge=0, le=30, description="Seconds to pause at every step.")


def parse_settings(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        raise WrongCall(
            f"Change {flag_of(name)} (or RESEARCH_{name.upper()}), "
            f"which is {problem['input']!r}: {problem['msg'].lower()}."
        ) from None


def layered(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merge choices, later layers winning."""
    merged: dict[str, Any] = {}
    for layer in layers:
        chosen = {name: value for name, value in layer.items() if value not in (None, [], ())}
        # Sources are one choice: naming files must not inherit a web search, which would leak them.
        if "docs" in chosen or "search" in chosen:
            chosen = {"docs": [], "search": []} | chosen
        if "model" in chosen:
            merged.pop("reader_model", None)
        merged |= chosen
    return merged


def checked_choices(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merged and checked, as the plain JSON that a thread saves and a server is sent."""
    return parse_settings(layered(*layers)).model_dump(mode="json", exclude_unset=True)
