"""The smallest request that shows whether a model answers in the shape asked for."""

from dataclasses import dataclass

from prompts.request import Reply, Request


class Pong(Reply):
    ok: bool


@dataclass(frozen=True, kw_only=True)
class PingRequest(Request[Pong]):
    instructions = "This is a connection test."

    def body(self) -> str:
        return "Set ok to true."
