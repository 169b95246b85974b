"""What whoever starts the process decides: keys, base URLs, folders and default settings."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import platformdirs
from dotenv.parser import parse_stream

from research_core.errors import WrongCall
from research_services.readers.decoding import decode

_LISTS = {"docs": os.pathsep, "search": ",", "include_sites": ",", "exclude_sites": ","}
PREFIX = "RESEARCH_"
# Besides one for each field of `Settings`, and RESEARCH_MCP_<NAME> for each MCP source.
_NAMES = {
    *("HOME", "ENV_FILE", "USER", "SERVER", "SERVER_TOKEN", "SERVER_USERS"),
    *("OUT", "JSON", "RECORD", "REPLAY", "DEMO", "PACE", "CONCURRENCY", "RETRIES"),
    *("MODEL_TIMEOUT", "SEARCH_TIMEOUT", "RETRY_SECONDS", "MODEL_CONCURRENCY"),
    *("TEMPERATURE", "PRICE_INPUT", "PRICE_OUTPUT"),
}
_KEY = re.compile(r"(\w+?)_(?:API_KEY|TOKEN)")


@dataclass(frozen=True, eq=False)
class Environment:
    # Without a repr, keys cannot slip into a log or a trace.
    variables: Mapping[str, str] = field(repr=False)
    dotenv: Mapping[str, str] = field(default_factory=dict, repr=False)
    folder: Path = field(default_factory=Path.cwd)

    @classmethod
    def load(cls, **flags: str | None) -> "Environment":
        """Each flag that is given, such as `server`, sets its RESEARCH_<FLAG>."""
        named = os.environ.get("RESEARCH_ENV_FILE")
        path = Path(named or ".env")
        if named and not path.exists():
            raise WrongCall(f"There is no file {named}; check RESEARCH_ENV_FILE.")
        dotenv = _read_dotenv(path)
        refuse_misspelt(os.environ, "the environment")
        refuse_misspelt(dotenv, str(path))
        given = {
            f"RESEARCH_{flag.upper()}": text for flag, text in flags.items() if text is not None
        }
        return cls(dict(os.environ) | given, dotenv)

    def changed(self, **variables: str) -> "Environment":
        return replace(self, variables={**self.variables, **variables})

    def get(self, name: str, default: str = "") -> str:
        exported = name in self.variables and not self._misdirected_by(name)
        return (self.variables if exported else self.dotenv).get(name, "").strip() or default

    def names(self) -> list[str]:
        return sorted({*self.variables, *self.dotenv})

    def withheld_keys(self) -> list[str]:
        """A sentence for each exported key that is left out, and has none in .env in its place."""
        return [
            f"The exported {key} is not sent to the {address} of a .env file; "
            "set both in the same place."
            for key in self.variables
            if (address := self._misdirected_by(key)) and key not in self.dotenv
        ]

    def _misdirected_by(self, key: str) -> str:
        """Whoever wrote a folder's .env must not choose where an exported key goes."""
        addresses = addresses_of(key) if self.variables[key].strip() else []
        return next((a for a in addresses if a not in self.variables and self.dotenv.get(a)), "")

    def origin(self, name: str) -> str:
        if not self.get(name):
            return "default"
        return "environment" if self.variables.get(name, "").strip() == self.get(name) else ".env"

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
        if name == "search" and self.origin("RESEARCH_DOCS") not in (
            "default",
            self.origin("RESEARCH_SEARCH"),
        ):
            return []  # files and the web are mixed only where one place names both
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
        for name, value in (*self.variables.items(), *self.dotenv.items()):
            if is_key(name) and len(key := value.strip()) >= 6:
                text = text.replace(key, "[key]")
        return text


def is_key(name: str) -> bool:
    return bool(_KEY.fullmatch(name))


def addresses_of(key: str) -> list[str]:
    """The variables that can say where this key is sent. Any other name has none."""
    service = _KEY.fullmatch(key)
    return [service[1] + end for end in ("_BASE_URL", "_ENDPOINT", "_URL", "")] if service else []


def refuse_misspelt(names: Iterable[str], place: str) -> None:
    """Passing over a misspelt RESEARCH_DOCS would send a question about files to the web."""
    known = {PREFIX + name for name in _NAMES}
    doubtful = [n for n in names if n not in known and not n.startswith(f"{PREFIX}MCP_")]
    if not (ours := [name for name in doubtful if _looks_like_ours(name)]):
        return
    from research_core.settings import Settings  # pydantic would slow the quick commands down

    known |= {PREFIX + field.upper() for field in Settings.model_fields}
    for name in sorted(set(ours) - known):
        near = get_close_matches(name.upper(), known, n=1, cutoff=0.8)
        advice = f"did you mean {near[0]}?" if near else "remove it, or see docs/reference.md."
        raise WrongCall(f"{name!r} in {place} is not a setting; {advice}")


def _looks_like_ours(name: str) -> bool:
    name = name.upper()
    return name.startswith(PREFIX) or bool(get_close_matches(name, [f"{PREFIX}DOCS"], cutoff=0.85))


def _read_dotenv(path: Path) -> dict[str, str]:
    """Values are taken as written: expanding ${NAME} could put an exported key in an address."""
    if not path.is_file():
        return {}
    values = {}
    for line in parse_stream(io.StringIO(decode(path.read_bytes(), str(path)))):
        if line.key and line.value is not None:
            values[line.key.upper()] = line.value
        elif line.key or line.error:  # it may name the files, and the default is the web
            raise WrongCall(f"Write line {line.original.line} of {path} as NAME=value.")
    return values
