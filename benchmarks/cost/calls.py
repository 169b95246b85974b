"""A request to the model as the scripts see it, their reply, and the record of both."""

import json
from dataclasses import dataclass, field

from benchmarks.cost.jobs import Lookup

TOKENS_A_MESSAGE = 4  # the role and the separators


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@dataclass(frozen=True)
class Prompt:
    body: dict

    @property
    def format(self):
        return self.body.get("response_format", {}).get("json_schema", {})

    @property
    def tools(self):
        return {tool["function"]["name"] for tool in self.body.get("tools", [])}

    @property
    def schemas(self):
        return "".join(compact(part) for part in (self.format, self.body.get("tools")) if part)

    @property
    def instructions(self):
        """The system message, if the prompt starts with one."""
        first = self.body["messages"][0]
        return _text(first) if first["role"] in ("system", "developer") else ""

    def text(self, *roles):
        messages = self.body["messages"]
        return "\n".join(_text(one) for one in messages if not roles or one["role"] in roles)


def _text(message):
    content = message.get("content") or ""
    parts = [content] if isinstance(content, str) else [part["text"] for part in content]
    for call in message.get("tool_calls", []):
        parts.append(call["function"]["name"] + compact(json.loads(call["function"]["arguments"])))
    return "\n".join(parts)


@dataclass(frozen=True)
class Reply:
    content: str = ""
    tool_calls: list = field(default_factory=list)  # of (name, arguments)
    lookup: Lookup | None = None  # set when the call serves this look-up alone
    page: str = ""  # set when it serves one page of that look-up alone

    @property
    def text(self):
        return self.content + "".join(name + compact(given) for name, given in self.tool_calls)


@dataclass(frozen=True)
class Call:
    kind: str
    instructions: str
    tokens: (
        dict  # of instructions, schema, body and reply; and of the start, "seen" in an earlier call
    )
    reply: Reply
    arrived: float
    answered: float

    @property
    def prompt_tokens(self):
        return self.tokens["instructions"] + self.tokens["schema"] + self.tokens["body"]


def serial_calls(calls):
    """The longest chain of calls in which each had to wait for the one before."""
    chains = []
    for call in sorted(calls, key=lambda call: call.arrived):
        before = (length for earlier, length in chains if _waited(call, earlier))
        chains.append((call, 1 + max(before, default=0)))
    return max((length for _, length in chains), default=0)


def _waited(call, earlier):
    # With no latency, one branch of a fan-out can end before the next is sent: order is not enough.
    if earlier.answered > call.arrived:
        return False
    mine, theirs = call.reply, earlier.reply
    if not mine.lookup or not theirs.lookup:
        return True
    if mine.lookup is theirs.lookup:
        return mine.page == theirs.page
    return mine.lookup.follows(theirs.lookup)
