"""The form in which Studio and other clients of a server choose a run's settings."""

from pkgutil import resolve_name
from typing import Any

from pydantic import Field, model_validator

from research_core.settings import Settings
from research_services.factory import VARIANTS


def _offer_demos(schema: dict[str, Any]) -> None:
    schema["enum"] = [*resolve_name(VARIANTS["demo"]).names(), None]


class SettingsForm(Settings):
    """Settings for one run. A thread keeps them until a later run changes them."""

    # A form sends the defaults that it shows, and any number here would be taken as the window.
    context_tokens: int | None = Field(  # type: ignore[assignment]
        default=None, ge=2_000, description="The model's window, if it is small."
    )
    demo: str | None = Field(
        default=None,
        description="Play this scripted case from recorded replies. Needs no key.",
        json_schema_extra=_offer_demos,
    )

    @model_validator(mode="before")
    @classmethod
    def _without_emptied_fields(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value not in ("", None)}
