"""A request and its reply, as files in the relay's folder."""

import hashlib
import json
import time
import uuid
from pathlib import Path

# What decides a reply. The model's name and the cap on tokens do not.
ASKED = ("messages", "response_format", "tools", "tool_choice")
ENDED = "ended"  # this file tells repliers that no more requests will come


class Exchange:
    """One request and its reply: ID.request.txt to read, ID.request.json, and ID.reply.json."""

    def __init__(self, folder, body):
        self.body = body
        self.id = _digest([body.get(field) for field in ASKED])
        self.stem = Path(folder) / self.id
        self.request_path = self.stem.with_suffix(".request.json")
        self.reply_path = self.stem.with_suffix(".reply.json")
        self.schema = (body.get("response_format") or {}).get("json_schema", {})
        self.tools = [tool["function"] for tool in body.get("tools") or []]
        self.kind = self.schema.get("name") or ("tools" if self.tools else "text")
        self.system = [m for m in body["messages"] if m["role"] in ("system", "developer")]
        self.turns = [m for m in body["messages"] if m not in self.system]

    @classmethod
    def load(cls, path):
        return cls(path.parent, json.loads(path.read_bytes()))

    @property
    def conversation(self):
        """The same for every turn of one tool loop."""
        return _digest([self.preamble(), self.turns[:1]])

    def save(self):
        readable = "\n".join([*self.preamble(), "", self.prompt(), ""])
        write_whole(self.stem.with_suffix(".request.txt"), readable)
        write_whole(self.request_path, json.dumps(self.body))

    def preamble(self):
        """The sections that requests of one kind share."""
        sections = {
            "instructions": "\n".join(map(_text, self.system)),
            "schema": self.schema and _compact(self.schema.get("schema")),
            "tools": "\n".join(map(_compact, self.tools)),
            "tool choice": self.body.get("tool_choice") and _compact(self.body["tool_choice"]),
        }
        return tuple(f"[{name}]\n{text}" for name, text in sections.items() if text)

    def prompt(self):
        return "\n".join(map(_turn, self.turns))

    def news(self):
        """The prompt, less the middle of a conversation, which earlier requests have shown."""
        spoken = [at for at, turn in enumerate(self.turns) if turn["role"] == "assistant"]
        if len(spoken) < 2:
            return self.prompt()
        opening, latest = self.turns[: spoken[0]], self.turns[spoken[-1] :]
        gap = f"[earlier turns are in {self.stem}.request.txt]"
        return "\n".join([*map(_turn, opening), gap, *map(_turn, latest)])

    def message(self):
        """The reply as a chat message, or None while its file is missing or half written."""
        try:
            return self.as_message(json.loads(self.reply_path.read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def as_message(self, reply):
        if isinstance(reply, str | dict):
            content = reply if isinstance(reply, str) else _compact(reply)
            return {"role": "assistant", "content": content}
        if not (isinstance(reply, list) and reply and all(map(self._is_tool_call, reply))):
            raise ValueError("expected an object, a string, or a list of calls to offered tools")
        calls = [
            {
                "index": number,
                "id": f"call_{self.id}_{number}",  # the same on a rerun, so later requests are too
                "type": "function",
                "function": {"name": call["name"], "arguments": _compact(call["arguments"])},
            }
            for number, call in enumerate(reply)
        ]
        return {"role": "assistant", "content": None, "tool_calls": calls}

    def completion(self, message, count_tokens):
        sent = [*map(_text, self.body["messages"]), *map(_compact, self.tools)]
        sent += [_compact(self.schema["schema"])] if "schema" in self.schema else []
        tokens = sum(map(count_tokens, sent)), count_tokens(_text(message))
        finish = "tool_calls" if "tool_calls" in message else "stop"
        streamed = self.body.get("stream")
        return {
            "id": f"chatcmpl-{self.id}",
            "object": "chat.completion.chunk" if streamed else "chat.completion",
            "created": int(time.time()),
            "model": self.body.get("model", "relay"),
            "choices": [
                {"index": 0, "finish_reason": finish, "delta" if streamed else "message": message}
            ],
            "usage": {
                "prompt_tokens": tokens[0],
                "completion_tokens": tokens[1],
                "total_tokens": sum(tokens),
            },
        }

    def _is_tool_call(self, call):
        offered = [tool["name"] for tool in self.tools]
        return isinstance(call, dict) and call.get("name") in offered and "arguments" in call


def unanswered(folder):
    """Oldest first."""
    paths = [path for path in Path(folder).glob("*.request.json") if not _plainly_answered(path)]
    exchanges = map(Exchange.load, sorted(paths, key=lambda path: path.stat().st_mtime))
    return [exchange for exchange in exchanges if not exchange.message()]


def _plainly_answered(request):
    """Spares loading thousands of long requests at every look."""
    reply = request.with_name(request.name.replace("request", "reply"))
    try:
        return isinstance(json.loads(reply.read_bytes()), str | dict)
    except (FileNotFoundError, ValueError):
        return False


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


def write_whole(path, text):
    draft = path.with_name(f".{uuid.uuid4().hex}")
    draft.write_text(text, encoding="utf-8", errors="replace")
    draft.replace(path)


def _compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _text(message):
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "\n".join(part.get("text", "") for part in content)
    calls = [call["function"] for call in message.get("tool_calls") or []]
    return "\n".join(filter(None, [content, *(f"{c['name']}({c['arguments']})" for c in calls)]))


def _turn(message):
    return f"[{message['role']}]\n{_text(message)}"
