"""An OpenAI-compatible server on loopback whose replies are files."""

from benchmarks.relay.server import Relay

__all__ = ["Relay"]
