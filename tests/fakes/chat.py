"""An OpenAI-compatible server whose replies come from a function.

with FakeChat(lambda call: {"answer": "1931"}) as chat:
    monkeypatch.setenv("OPENAI_BASE_URL", chat.base_url)
"""

import json
import re
from dataclasses import dataclass

from tests.fakes.loopback import Loopback, Response

CHARACTERS_A_TOKEN = 4
STRICT_KEYWORDS = {
    *("type", "description", "title", "enum", "const", "anyOf", "$ref", "$defs"),
    *("properties", "required", "additionalProperties", "items", "minItems", "maxItems"),
    *("pattern", "format", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
}


@dataclass
class Call:
    body: dict
    headers: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def schema(self):
        """The schema's name, or None for a request without one."""
        return self.body.get("response_format", {}).get("json_schema", {}).get("name")

    @property
    def system(self):
        return self._text("system", "developer")

    @property
    def prompt(self):
        return self._text("user")

    @property
    def cap(self):
        return self.body.get("max_completion_tokens") or self.body.get("max_tokens")

    def _text(self, *roles):
        contents = [m["content"] for m in self.body["messages"] if m["role"] in roles]
        return "\n".join(c if isinstance(c, str) else c[0]["text"] for c in contents)


class FakeChat(Loopback):
    """`reply(call)` returns a dict (sent as JSON content), a str (raw content) or a Response.

    `usage=(input_tokens, output_tokens)` fixes what each reply reports. Otherwise tokens are
    estimated from the text, and a reply longer than the request's cap is cut off.
    `calls` lists what reached `reply`; `refused` lists why other requests got a 400.
    """

    def __init__(self, reply, usage=None):
        super().__init__()
        self.reply, self.usage = reply, usage
        self.calls, self.refused = [], []

    @property
    def base_url(self):
        return f"{self.url}/v1"

    def respond(self, request):
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return error(404, f"Invalid URL ({request.method} {request.path})")
        call = Call(request.json, request.headers)
        if problem := next(_request_problems(call), None):
            self.refused.append(problem)
            return error(400, problem)
        self.calls.append(call)
        reply = self.reply(call)
        return reply if isinstance(reply, Response) else self._complete(call, _content(reply))

    def _complete(self, call, content):
        if self.usage:
            return completion(content, usage=self.usage)
        schema = json.dumps(call.body.get("response_format", ""), separators=(",", ":"))
        sent = content[: call.cap * CHARACTERS_A_TOKEN] if call.cap else content
        return completion(
            sent,
            finish_reason="stop" if sent == content else "length",
            usage=(_tokens(call.system + call.prompt + schema), _tokens(sent)),
        )


def in_turn(*replies):
    """A `reply` function that gives these replies in order, and then the last one for ever."""
    waiting = list(replies)
    return lambda call: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def completion(content, *, finish_reason="stop", refusal=None, usage=(100, 20), **cache):
    """`usage=None` leaves usage out; `cache` takes cached_tokens and cache_write_tokens."""
    message = {"role": "assistant", "content": _content(content), "refusal": refusal}
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1798880000,
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}],
    }
    if usage:
        body["usage"] = {
            "prompt_tokens": usage[0],
            "completion_tokens": usage[1],
            "total_tokens": sum(usage),
            "prompt_tokens_details": cache,
        }
    return Response(body)


def error(status, message="It failed.", *, code=None, kind=None, retry_after=None):
    body = {"error": {"message": message, "type": kind, "param": None, "code": code}}
    return Response(body, status, {} if retry_after is None else {"Retry-After": retry_after})


def rate_limit(retry_after=0):
    return error(429, "Rate limit reached.", code="rate_limit_exceeded", retry_after=retry_after)


def no_credit():
    return error(429, "No credit left.", code="credit_balance_exhausted", kind="insufficient_quota")


def bad_key(key="sk-wrong"):
    return error(401, f"Incorrect API key provided: {key}.", code="invalid_api_key")


def overflow():
    return error(400, "Your input exceeds the context window.", code="context_length_exceeded")


def strict_problems(schema):
    """Each way in which a schema breaks OpenAI's rules for strict structured output."""
    if schema.get("type") != "object":
        yield "the root must be an object"
    definitions = schema.get("$defs", {})
    for part in (schema, *definitions.values()):
        yield from _part_problems(part, definitions, depth=1)


def _part_problems(part, definitions, depth):
    yield from (f"'{keyword}' is not permitted" for keyword in part.keys() - STRICT_KEYWORDS)
    if "$ref" in part:
        if len(part) > 1 or part["$ref"].removeprefix("#/$defs/") not in {"#", *definitions}:
            yield "a $ref must stand alone and name a definition"
    elif "type" not in part and "anyOf" not in part:
        yield "a schema must have a 'type' key"
    if "object" in part.get("type", ""):
        if part.get("additionalProperties") is not False:
            yield "'additionalProperties' must be false"
        if set(part.get("required", [])) != set(part.get("properties", {})):
            yield "every property must be required"
        if depth > 10:
            yield "objects nest more than 10 levels deep"
        depth += 1
    if "array" in part.get("type", "") and "items" not in part:
        yield "an array must have 'items'"
    items = [part["items"]] if "items" in part else []
    for inner in (*part.get("properties", {}).values(), *part.get("anyOf", []), *items):
        yield from _part_problems(inner, definitions, depth)


def _request_problems(call):
    if "temperature" in call.body:
        yield "Unsupported parameter: 'temperature' is not supported with this model."
    if call.body.get("stream"):
        yield "This server does not stream."
    if "max_tokens" in call.body and re.match(r"gpt-\d", call.model):
        yield "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    if call.schema:
        wanted = call.body["response_format"]["json_schema"]
        loose = [] if wanted.get("strict") else ["'strict' must be true"]
        for problem in (*loose, *strict_problems(wanted["schema"])):
            # Worded unlike a server that has no schemas, so that no client falls back quietly.
            yield f"Invalid schema '{call.schema}': {problem}."


def _content(reply):
    return json.dumps(reply, ensure_ascii=False) if isinstance(reply, dict) else reply


def _tokens(text):
    return -(-len(text) // CHARACTERS_A_TOKEN)
