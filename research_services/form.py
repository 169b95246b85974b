"""The form in which Studio and other clients of a server choose a run's settings."""

from pydantic import Field

from research_core.settings import Settings
from research_services.demos.case import NAMES


class SettingsForm(Settings):
    """Settings for one run. A thread keeps them until a later run changes them."""

    demo: str | None = Field(
        default=None,
        description="Play this scripted case from recorded replies. Needs no key.",
        json_schema_extra={"enum": [*NAMES, None]},
    )
