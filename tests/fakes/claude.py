"""Anthropic's Messages API, with replies from the same function as `FakeChat`'s."""

import json

from tests.fakes.chat import Call
from tests.fakes.loopback import Loopback, Response

KEY = "sk-ant-lab-0123456789"
FIELDS = {"model", "max_tokens", "system", "messages", "output_config", "temperature"}
EFFORTS = {None, "low", "medium", "high", "xhigh", "max"}


class ClaudeCall(Call):
    @property
    def output(self):
        return self.body.get("output_config", {})

    @property
    def schema(self):
        """A request names no schema, so it is known by its fields."""
        fields = self.output.get("format", {}).get("schema", {}).get("properties", {})
        known = {"lookups": "Plan", "found": "Reading", "sentences": "Fact"}
        return next((name for field, name in known.items() if field in fields), None)


class FakeClaude(Loopback):
    def __init__(self, reply):
        super().__init__()
        self.reply, self.calls = reply, []

    @property
    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY}

    def respond(self, request):
        if request.path != "/v1/messages":
            return error(404, "not_found_error", "Not found")
        if request.headers.get("x-api-key") != KEY or "authorization" in request.headers:
            return error(401, "authentication_error", "invalid x-api-key")
        call = ClaudeCall(request.json, request.headers)
        if (
            "anthropic-version" not in request.headers
            or not {"model", "max_tokens", "messages"} <= call.body.keys() <= FIELDS
            or call.output.get("effort") not in EFFORTS
            or '"pattern"' in json.dumps(call.output)
        ):
            return error(400, "invalid_request_error", "Not what the API takes.")
        self.calls.append(call)
        reply = self.reply(call)
        return reply if isinstance(reply, Response) else message(json.dumps(reply))


def message(text, stop_reason="end_turn", **usage):
    content = [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}]
    usage = {"input_tokens": 1_000, "output_tokens": 100} | usage
    return Response({"content": content, "stop_reason": stop_reason, "usage": usage})


def error(status, kind, text):
    return Response({"type": "error", "error": {"type": kind, "message": text}}, status)
