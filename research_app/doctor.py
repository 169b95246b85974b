"""What is in effect, where each setting came from, and whether each service answers."""

import asyncio
import re
import tempfile
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import langsmith
from langsmith.utils import LangSmithError
from typing_extensions import TypedDict

from prompts.ping import PingRequest
from research_app.langsmith.client import advice, connection
from research_core.errors import ResearchError, ServiceError, WrongCall, flag_of
from research_core.limits import Allowance
from research_core.settings import QUOTES, Settings, layered
from research_core.text.plain import plain_text
from research_services.environment import Environment
from research_services.factory import Services, settings_in_effect, uses_quotes
from research_services.models.providers import idle_keys, model_names
from research_services.readers.formats import FORMAT_NAMES
from research_services.sources.combined import Sources
from research_services.sources.files.walk import resolve, walk

QUERY = "library"
_SERVICES = (
    *("OPENAI_", "ANTHROPIC_", "GEMINI_", "LANGSMITH_", "RESEARCH_"),
    *("PERPLEXITY_", "TAVILY_", "WIKIPEDIA_", "OPENALEX_", "SEARXNG_"),
)
_SECRET = re.compile(r"KEY|(?<!_MAX)(?<!_CONTEXT)_TOKEN|SECRET|PASSWORD|HEADERS|ENDPOINTS|_MCP_")
_URL_SECRETS = re.compile(r"(?<=://).*@|\?.*")


class Probe(TypedDict):
    name: str
    value: str
    origin: str  # flag, environment, .env or default
    ok: bool
    detail: str  # what was seen, or how to mend it


class Variable(TypedDict):
    name: str
    value: str
    origin: str


class Diagnosis(TypedDict):
    ok: bool
    checks: list[Probe]
    settings: list[Variable]  # all that the user has set


async def examine(environment: Environment, flags: Mapping[str, Any]) -> Diagnosis:
    doctor = _Doctor(_impatient(environment), layered(flags))
    with langsmith.tracing_context(enabled=False):
        checks = await asyncio.gather(*doctor.checks())
    settings = list(_settings(environment, doctor.flags))
    return Diagnosis(ok=all(check["ok"] for check in checks), checks=checks, settings=settings)


@dataclass(frozen=True)
class _Doctor:
    environment: Environment
    flags: dict[str, Any]

    def checks(self) -> Iterator[Awaitable[Probe]]:
        environment = self.environment
        try:
            settings = settings_in_effect(environment, self.flags)
        except WrongCall as error:
            yield self._check("settings", "unusable", "", _refuse(str(error)))
        else:
            yield from self._models(settings)
            for key, how in idle_keys(settings, environment).items():
                yield self._check(key, "not used", environment.origin(key), _say(how))
            yield from self._sources(settings)
        for withheld in environment.withheld_keys():
            yield self._check("key", "not used", "environment", _say(withheld))
        tracing = "on" if environment.tracing else "off"
        origin = environment.origin("LANGSMITH_TRACING")
        yield self._check("tracing", tracing, origin, _try_tracing(environment))
        home = asyncio.to_thread(_try_home, environment.home)
        yield self._check("home", str(environment.home), self._origin("home"), home)

    def _models(self, settings: Settings) -> Iterator[Awaitable[Probe]]:
        origin = self._origin("model")
        if replayed := self.environment.get("RESEARCH_REPLAY"):
            loading = _try_recording(settings, self.environment)
            yield self._check("model", replayed, self._origin("replay"), loading)
        elif uses_quotes(settings, self.environment):
            note = "Quotes sources and does not reason"
            how = "" if settings.model else "; for a model, set OPENAI_API_KEY or OPENAI_BASE_URL"
            yield self._check("model", QUOTES, origin, _say(f"{note}{how}."))
        else:
            strong, reader = model_names(settings, self.environment).values()
            yield self._check("model", strong, origin, _try_model(strong, self.environment))
            if reader != strong:
                trial = _try_model(reader, self.environment)
                origin = self._origin("reader_model") if settings.reader_model else "default"
                yield self._check("reader model", reader, origin, trial)

    def _sources(self, settings: Settings) -> Iterator[Awaitable[Probe]]:
        for path in settings.docs:
            listing = asyncio.to_thread(_try_files, path)
            yield self._check("files", path, self._origin("docs"), listing)
        for name in dict.fromkeys(settings.search):
            alone = settings.model_copy(update={"docs": [], "search": [name], "fresh": True})
            trial = _try_search(alone, self.environment)
            yield self._check("search", name, self._origin("search"), trial)

    def _origin(self, setting: str) -> str:
        if setting in self.flags:
            return "flag"
        return self.environment.origin(f"RESEARCH_{setting.upper()}")

    async def _check(self, name: str, value: str, origin: str, trial: Awaitable[str]) -> Probe:
        try:
            ok, detail = True, await trial
        except ResearchError as error:
            ok, detail = False, str(error)
        value, detail = (plain_text(self.environment.redact(text)) for text in (value, detail))
        return Probe(name=name, value=value, origin=origin, ok=ok, detail=detail)


async def _say(detail: str) -> str:
    return detail


async def _refuse(detail: str) -> str:
    raise WrongCall(detail)


async def _try_model(name: str, environment: Environment) -> str:
    allowance = Allowance()
    async with aclosing(Services(environment)) as services:
        model = await services.model(Settings(model=name))
        await model.reply(PingRequest(), allowance)
    if allowance.spent["cost_usd"] is None:
        return "It answers; for --max-cost, set RESEARCH_PRICE_INPUT and RESEARCH_PRICE_OUTPUT."
    return "It answers."


async def _try_recording(settings: Settings, environment: Environment) -> str:
    async with aclosing(Services(environment)) as services:
        await services.model(settings)
    return "This recording is played instead of a model."


async def _try_search(settings: Settings, environment: Environment) -> str:
    async with aclosing(await asyncio.to_thread(Sources, settings, environment)) as sources:
        served = await sources.search(QUERY)
    return f"It answers. Pages found: {len(served.pages)}. {sources.advice}".strip()


def _try_files(path: str) -> str:
    """Lists them only: reading a large folder is not cheap."""
    listing = walk([resolve(path)])
    if not listing.files:
        raise WrongCall(f"There is nothing to read; name a file or folder with {FORMAT_NAMES}.")
    skipped = len(listing.skipped) + len(listing.other_formats)
    return f"Files to search: {len(listing.files):,}. Skipped: {skipped:,}."


def _try_home(home: Path) -> str:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        how = "set RESEARCH_HOME to another folder"
        raise WrongCall(f"It cannot be written ({error.strerror}); {how}.") from None
    return "It can be written."


async def _try_tracing(environment: Environment) -> str:
    if not environment.tracing:
        if environment.tracing_wanted:
            raise WrongCall("LANGSMITH_TRACING is on without a key; set LANGSMITH_API_KEY.")
        return "Nothing is sent to LangSmith."
    try:
        client = langsmith.Client(**connection(environment), info={}, timeout_ms=10_000)
        await asyncio.to_thread(list, client.list_projects(limit=1))
    except (LangSmithError, OSError, ValueError) as error:
        raise ServiceError(f"LangSmith did not take a request: {advice(error)}.") from None
    return "LangSmith accepts the key."


def _impatient(environment: Environment) -> Environment:
    """One try at each service, a short wait unless the user chose one, and nothing recorded."""
    waits = {"RESEARCH_MODEL_TIMEOUT": "60", "RESEARCH_SEARCH_TIMEOUT": "20"}
    changes = {name: environment.get(name, seconds) for name, seconds in waits.items()}
    return environment.changed(**changes, RESEARCH_RETRY_SECONDS="0", RESEARCH_RECORD="")


def _settings(environment: Environment, flags: Mapping[str, Any]) -> Iterator[Variable]:
    def shown(value: Any) -> str:
        text = ", ".join(value) if isinstance(value, list | tuple) else str(value)
        return plain_text(environment.redact(text))

    for name, value in flags.items():
        if value != []:
            yield Variable(name=flag_of(name), value=shown(value), origin="flag")
    for name in environment.names():
        if name.startswith(_SERVICES) and (value := environment.get(name)):
            value = "(set)" if _SECRET.search(name) else shown(_URL_SECRETS.sub("", value))
            yield Variable(name=plain_text(name), value=value, origin=environment.origin(name))
