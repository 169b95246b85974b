"""The names of the variables that the product reads, and which of them belong together."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from research_core.errors import WrongCall

PREFIX = "RESEARCH_"
# Besides one for each field of `Settings`, and RESEARCH_MCP_<NAME> for each MCP source.
_NAMES = {
    *("HOME", "ENV_FILE", "USER", "SERVER", "SERVER_TOKEN", "SERVER_USERS"),
    *("OUT", "JSON", "RECORD", "REPLAY", "DEMO", "PACE", "CONCURRENCY", "RETRIES"),
    *("MODEL_TIMEOUT", "SEARCH_TIMEOUT", "RETRY_SECONDS", "MODEL_CONCURRENCY"),
    *("TEMPERATURE", "PRICE_INPUT", "PRICE_OUTPUT"),
}
_KEY = re.compile(r"(\w+?)_(?:API_KEY|TOKEN)")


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
