"""Who serves a model, by its name. A provider's key is used only for that provider's models."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from research_core.errors import WrongCall
from research_core.settings import Settings
from research_services.environment import Environment


@dataclass(frozen=True)
class Provider:
    prefix: str  # of its variables
    url: str
    family: str  # how its models' names begin
    strong: str
    reader: str
    cheap: str = ""  # in the names of the models that can do their own reading

    @property
    def key_variable(self) -> str:
        return f"{self.prefix}_API_KEY"

    @property
    def url_variable(self) -> str:
        return f"{self.prefix}_BASE_URL"

    def base_url(self, environment: Environment) -> str:
        url = environment.get(self.url_variable, self.url).rstrip("/")
        path = urlsplit(self.url).path
        # The makers' own SDKs take these two variables without the API's path.
        return url if self is OPENAI or "/v1" in url else url + path

    def key(self, environment: Environment) -> str:
        key = environment.header(self.key_variable)
        if not key and not environment.get(self.url_variable):
            raise WrongCall(
                f"Set {self.key_variable} or {self.url_variable}, or use --model quotes."
            )
        return key or "none"  # the SDK insists on a key, and local servers ignore it


OPENAI = Provider("OPENAI", "https://api.openai.com/v1", "", "gpt-6.2-sol", "gpt-6-luna")
ANTHROPIC = Provider(
    "ANTHROPIC",
    "https://api.anthropic.com/v1",
    family="claude-",
    strong="claude-sonnet-5-6",
    reader="claude-haiku-5-5",
    cheap="haiku",
)
GEMINI = Provider(
    "GEMINI",
    "https://generativelanguage.googleapis.com/v1beta/openai",
    family="gemini-",
    strong="gemini-3.8-flash",
    reader="gemini-3.5-flash-lite",
    cheap="-lite",
)
OTHERS = (ANTHROPIC, GEMINI)


def provider_of(model: str, environment: Environment) -> Provider:
    """OPENAI_BASE_URL may be a gateway that the user's files must not go round."""
    for provider in OTHERS:
        its_own = environment.get(provider.key_variable) and environment.get(provider.url_variable)
        if model.startswith(provider.family) and (
            its_own or not environment.get("OPENAI_BASE_URL")
        ):
            return provider
    return OPENAI


def model_names(settings: Settings, environment: Environment) -> dict[str, str]:
    """The model for each role."""
    strong = settings.model or OPENAI.strong
    provider = provider_of(strong, environment)
    reads_itself = settings.model and provider.cheap in strong
    return {
        "strong": strong,
        "reader": settings.reader_model or (strong if reads_itself else provider.reader),
    }


def idle_keys(settings: Settings, environment: Environment) -> dict[str, str]:
    """Each key that is set and that no model of this run uses, with how to use it."""
    used = {provider_of(name, environment) for name in model_names(settings, environment).values()}
    advice = {}
    for idle in OTHERS:
        if idle not in used and environment.get(idle.key_variable):
            reached = provider_of(idle.strong, environment) is idle
            also = "" if reached else f", and unset OPENAI_BASE_URL or set {idle.url_variable}"
            advice[idle.key_variable] = f"To use it, add --model {idle.strong}{also}."
    return advice
