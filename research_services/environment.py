"""What whoever starts the process decides: keys, base URLs, folders and default settings."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import platformdirs
from dotenv import dotenv_values
from dotenv.parser import parse_stream

from research_core.errors import WrongCall
from research_services.readers.decoding import decode

_LISTS = {"docs": os.pathsep, "search": ",", "include_sites": ",", "exclude_sites": ","}


@dataclass(frozen=True, eq=False)
class Environment:
    # Without a repr, keys cannot slip into a log or a trace.
    variables: Mapping[str, str] = field(repr=False)
    dotenv: Mapping[str, str] = field(default_factory=dict, repr=False)
    folder: Path = field(default_factory=Path.cwd)

    @classmethod
    def load(cls, **flags: str | None) -> "Environment":
        """Each flag that is given, such as `server`, sets its RESEARCH_<FLAG>."""
        dotenv = Path(os.environ.get("RESEARCH_ENV_FILE") or ".env")
        given = {
            f"RESEARCH_{flag.upper()}": text for flag, text in flags.items() if text is not None
        }
        return cls(dict(os.environ) | given, _read_dotenv(dotenv))

    def changed(self, **variables: str) -> "Environment":
        return replace(self, variables={**self.variables, **variables})

    def get(self, name: str, default: str = "") -> str:
        return self.variables.get(name, self.dotenv.get(name, "")).strip() or default

    def origin(self, name: str) -> str:
        if not self.get(name):
            return "default"
        return "environment" if name in self.variables else ".env"

    def number(self, name: str, default: float) -> float:
        try:
            return float(self.get(name) or default)
        except ValueError:
            raise WrongCall(f"Set {name} to a number, not {self.get(name)!r}.") from None

    def header(self, name: str) -> str:
        """A value that is fit to send in an HTTP header."""
        value = self.get(name)
        if not (value.isascii() and value.isprintable()):
            raise WrongCall(f"{name} holds a line break or a stray character; paste it again.")
        return value

    def setting(self, name: str) -> Any:
        """The default that RESEARCH_<NAME> gives a setting, or None."""
        text = self.get(f"RESEARCH_{name.upper()}")
        if name not in _LISTS:
            return text or None
        items = [item.strip() for item in text.split(_LISTS[name]) if item.strip()]
        if name == "docs":  # absolute, so that a thread can be resumed from any folder
            return [str(self.folder / Path(item).expanduser()) for item in items]
        return items

    def defaults(self) -> dict[str, Any]:
        """What the RESEARCH_<NAME> variables give each field of `Settings`."""
        from research_core.settings import Settings  # pydantic would slow `research --help` down

        return {name: self.setting(name) for name in Settings.model_fields}

    @property
    def retry_seconds(self) -> float:
        return self.number("RESEARCH_RETRY_SECONDS", 90)

    @property
    def tracing_wanted(self) -> bool:
        return self.get("LANGSMITH_TRACING").lower() in ("true", "1")

    @property
    def tracing(self) -> bool:
        """On only when the user both asked for it and gave a key."""
        return self.tracing_wanted and bool(self.get("LANGSMITH_API_KEY"))

    @property
    def home(self) -> Path:
        return Path(
            self.get("RESEARCH_HOME") or platformdirs.user_data_dir("research-graph")
        ).expanduser()

    def redact(self, text: str) -> str:
        """Remove every key from text that a service sent back."""
        for name in (*self.variables, *self.dotenv):
            if name.endswith(("_API_KEY", "_TOKEN")) and len(key := self.get(name)) >= 6:
                text = text.replace(key, "[key]")
        return text


def _read_dotenv(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    text = decode(path.read_bytes(), str(path))
    for line in parse_stream(io.StringIO(text)):
        if line.error:  # skipping a line that names the files would send queries to the web
            raise WrongCall(f"Write line {line.original.line} of {path} as NAME=value.")
    values = dotenv_values(stream=io.StringIO(text))
    return {name.upper(): value for name, value in values.items() if value is not None}
