"""Anthropic's Messages API as a LangChain chat model.

Its OpenAI-compatible endpoint ignores schemas, effort and caching. This takes the fields of a chat
completion and translates them, so that limits, faults and repair stay the same for every model.
"""

import json
from typing import Any

import openai
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

_HEADERS: dict[str, Any] = {"anthropic-version": "2023-06-01", "Authorization": openai.omit}
_FINISH_REASONS = {"max_tokens": "length", "model_context_window_exceeded": "length"}
_NOT_ENFORCED = ("pattern", "minimum", "maximum", "minItems", "maxItems")


class MessagesApi(BaseChatModel):
    model: str
    http: openai.AsyncOpenAI = Field(exclude=True, repr=False)  # only for posting JSON

    @property
    def _llm_type(self) -> str:
        return "anthropic"

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        raise NotImplementedError("The graph is asynchronous.")

    async def _agenerate(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> ChatResult:
        system, user = messages
        body = {"model": self.model, **_request(system, user, kwargs["extra_body"])}
        reply = await self.http.post(
            "/messages", cast_to=object, body=body, options={"headers": _HEADERS}
        )
        return ChatResult(generations=[ChatGeneration(message=_message(reply))])


def _request(system: BaseMessage, user: BaseMessage, fields: dict[str, Any]) -> dict[str, Any]:
    marked = isinstance(system.content, list)
    cache = {"cache_control": {"type": "ephemeral"}} if marked else {}
    output: dict[str, Any] = {}
    if wanted := fields.get("response_format"):
        schema = json.loads(json.dumps(wanted["json_schema"]["schema"]), object_hook=_enforceable)
        output["format"] = {"type": "json_schema", "schema": schema}
    if effort := fields.get("reasoning_effort"):
        output["effort"] = "low" if effort in ("none", "minimal") else effort
    return {
        "system": [{"type": "text", "text": system.text, **cache}],
        "messages": [{"role": "user", "content": user.text}],
        **{name: fields[name] for name in ("max_tokens", "temperature") if name in fields},
        **({"output_config": output} if output else {}),
    }


def _enforceable(part: dict[str, Any]) -> dict[str, Any]:
    """A dict under one of those names is a property, not a rule."""
    return {k: v for k, v in part.items() if k not in _NOT_ENFORCED or isinstance(v, dict)}


def _message(reply: Any) -> AIMessage:
    used, stop = reply.get("usage") or {}, reply.get("stop_reason")
    read, written = (used.get(f"cache_{use}_input_tokens") or 0 for use in ("read", "creation"))
    sent, output = used.get("input_tokens", 0) + read + written, used.get("output_tokens", 0)
    return AIMessage(
        "".join(block["text"] for block in reply["content"] if block["type"] == "text"),
        additional_kwargs={"refusal": stop == "refusal"},
        response_metadata={"finish_reason": _FINISH_REASONS.get(stop, "stop")},
        usage_metadata={
            "input_tokens": sent,
            "output_tokens": output,
            "total_tokens": sent + output,
            "input_token_details": {"cache_read": read, "cache_creation": written},
        },
    )
