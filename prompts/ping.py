"""The smallest request that shows whether a model answers in the shape asked for."""

from prompts.request import Reply, Request


class Pong(Reply):
    ok: bool


class PingRequest(Request[Pong]):
    instructions = "This is a connection test."

    def body(self) -> str:
        return "Set ok to true."
