"""The addresses that were typed for a thread on this machine. Only these may be private.

They are kept beside its checkpoints and not in them, so no client or imported file can add one.
"""

from research_app.threads.thread import Thread
from research_core.text.addresses import addresses_in
from research_services.atomic import replacing

_FILE = "typed-addresses.txt"


def vouched_for(thread: Thread) -> frozenset[str]:
    path = thread.folder / _FILE
    return frozenset(path.read_text("utf-8", "replace").split() if path.exists() else ())


def vouch_for(thread: Thread, message: str) -> None:
    if typed := addresses_in(message):
        addresses = sorted({*vouched_for(thread), *typed})
        with replacing(thread.folder / _FILE) as file:
            file.write("\n".join(addresses).encode(errors="replace"))
