"""One attempt at a provider's server, as a LangChain chat model."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import openai
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from langgraph.constants import TAG_NOSTREAM
from pydantic import Field, SecretStr

from research_core.errors import Outage, ResearchError, WrongCall
from research_core.limits import estimate_tokens
from research_services.environment import Environment
from research_services.models import claude
from research_services.models.faults import Fault
from research_services.models.prices import Tokens
from research_services.models.providers import ANTHROPIC, OPENAI, Provider
from research_services.retries import gate, retry_after

CONNECT_SECONDS = 10


class LostReply(Outage):
    """The request went out and no whole reply came, so it may be billed."""


@dataclass(frozen=True)
class Completion:
    text: str
    finish_reason: str | None
    refused: bool
    tokens: Tokens


class ChatServer:
    def __init__(self, provider: Provider, environment: Environment) -> None:
        self.provider = provider
        self.host = _host(environment.get(provider.url_variable, provider.url), provider)
        self.base_url = provider.base_url(environment)
        self._redact = environment.redact
        self._timeout = _positive(environment, "RESEARCH_MODEL_TIMEOUT", 300)
        self._concurrency = math.ceil(_positive(environment, "RESEARCH_MODEL_CONCURRENCY", 32))
        key = provider.key(environment)
        self._client = openai.AsyncOpenAI(
            base_url=self.base_url,
            api_key=key,
            default_headers=_headers(key, provider, environment),
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            max_retries=0,
        )

    def chat(self, model: str) -> "Chat":
        common: dict[str, Any] = {
            "model": model,
            "disable_streaming": True,
            "cache": False,
            "tags": [TAG_NOSTREAM],
            "seconds": self._timeout,
            "explain": lambda error: self._explain(error, model),
        }
        if self.provider is ANTHROPIC:
            return ClaudeChat(http=self._client, **common)
        # Handing over a finished client keeps the key out of all that LangChain serialises,
        # and keeps LangChain's own variables from choosing another server.
        completions = self._client.chat.completions
        return OpenAIChat(
            api_key=SecretStr("unused"),
            client=completions,
            async_client=completions,
            root_async_client=self._client,
            openai_proxy=None,
            use_responses_api=False,
            **common,
        )

    def slot(self) -> asyncio.Semaphore:
        return gate(self.base_url, self._concurrency)

    async def aclose(self) -> None:
        await self._client.close()

    def _explain(self, error: Exception, model: str) -> ResearchError:
        server, variable = f"The model server at {self.host}", self.provider.url_variable
        if isinstance(error, TimeoutError):
            return LostReply(
                f"{server} sent no reply in {self._timeout:g} s; raise RESEARCH_MODEL_TIMEOUT."
            )
        if type(error.__cause__).__name__ in ("ReadError", "RemoteProtocolError"):
            return LostReply(f"{server} broke the connection off; check the network, and resume.")
        if isinstance(error, openai.APIConnectionError):
            return Outage(f"{server} cannot be reached; check the network and {variable}.")
        if isinstance(error, openai.APIStatusError):
            fault = Fault(error.status_code, error.body, retry_after(error.response.headers))
        elif body := _error_inside_success(error):
            fault = Fault(200, body)
        else:
            return Outage(f"{server} sent no chat completion; check {variable}.")
        return fault.as_error(model, self.host, self.provider, self._redact)


class Chat(BaseChatModel):
    """Does its tidying inside the traced call: a span always has token counts, and never a
    server's raw error, which can quote the key."""

    seconds: float = Field(exclude=True)
    explain: Callable[[Exception], ResearchError] = Field(exclude=True, repr=False)

    async def complete(
        self, name: str, system: str, user: str, fields: dict[str, Any], *, cached: bool
    ) -> Completion:
        """`cached` asks the server to keep the schema and `system`, which calls share."""
        marked = {"type": "text", "text": system, "prompt_cache_breakpoint": {"mode": "explicit"}}
        sendable = user.encode(errors="replace").decode()  # a file's name can hold half a character
        messages = [SystemMessage([marked] if cached else system), HumanMessage(sendable)]
        # As `extra_body`, a schema leaves the raw text and the usage to us even when cut off.
        message = await self.ainvoke(messages, {"run_name": name}, extra_body=fields)
        assert message.usage_metadata
        cache = message.usage_metadata.get("input_token_details", {})
        return Completion(
            text=message.text,
            finish_reason=message.response_metadata.get("finish_reason"),
            refused=bool(message.additional_kwargs.get("refusal")),
            tokens=Tokens(
                input=message.usage_metadata["input_tokens"],
                output=message.usage_metadata["output_tokens"],
                cache_read=cache.get("cache_read") or 0,
                cache_write=cache.get("cache_creation") or 0,
            ),
        )

    async def _agenerate(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> ChatResult:
        try:
            async with asyncio.timeout(self.seconds):
                result = await super()._agenerate(messages, *args, **kwargs)
            result.generations = result.generations[:1] or [ChatGeneration(message=AIMessage(""))]
            _complete_usage(result.generations[0].message, messages, kwargs["extra_body"])
        except Exception as error:  # a broken body can raise nearly anything in the libraries
            raise self.explain(error) from None
        return result


class OpenAIChat(Chat, ChatOpenAI):
    pass


class ClaudeChat(Chat, claude.MessagesApi):
    pass


def _complete_usage(reply: BaseMessage, prompt: list[BaseMessage], fields: dict[str, Any]) -> None:
    assert isinstance(reply, AIMessage)
    used = reply.usage_metadata or UsageMetadata(input_tokens=0, output_tokens=0, total_tokens=0)
    if used["input_tokens"] > 0:  # some servers count thinking in the total alone
        beyond_input = used["total_tokens"] - used["input_tokens"]
        used["output_tokens"] = max(used["output_tokens"], beyond_input)
    else:
        texts = [*(message.text for message in prompt), str(fields.get("response_format", ""))]
        used["input_tokens"] = sum(map(estimate_tokens, texts))
    if used["output_tokens"] <= 0:
        used["output_tokens"] = estimate_tokens(reply.text)
    used["total_tokens"] = used["input_tokens"] + used["output_tokens"]
    reply.usage_metadata = used


def _error_inside_success(error: Exception) -> object:
    """langchain-openai raises a plain ValueError around the body's `error` field."""
    if type(error) is not ValueError or not error.args:
        return None
    body = error.args[0]
    return None if str(body).startswith("Unexpected response type") else body


def _host(url: str, provider: Provider) -> str:
    """The address for messages, without any password that the URL holds."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and url.isprintable():
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise WrongCall(f"Set {provider.url_variable} to an address such as http://localhost:11434/v1.")


def _headers(key: str, provider: Provider, environment: Environment) -> dict[str, Any]:
    """The SDK adds headers from exported variables, which can hold secrets as a key does."""
    custom = environment.variables.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    exported = ["OpenAI-Organization", "OpenAI-Project", *(h.split(":")[0].strip() for h in custom)]
    theirs = provider is OPENAI and environment.origin(provider.url_variable) != ".env"
    headers: dict[str, Any] = dict.fromkeys([] if theirs else exported, openai.omit)
    if provider is ANTHROPIC:
        return headers | {"x-api-key": key}
    return headers | {"Authorization": f"Bearer {key}"}


def _positive(environment: Environment, name: str, default: float) -> float:
    number = environment.number(name, default)
    if not 0 < number < math.inf:
        raise WrongCall(f"Set {name} to a number above 0.")
    return number
