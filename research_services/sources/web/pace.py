"""Keep under a service's limit of requests a minute, instead of running into it."""

import asyncio
import time
from collections import defaultdict, deque

from research_services.notices import notify

MINUTE = 61.0  # a second more, as the service counts by its own clock

# When each service was last asked, by all the runs of this process.
_sent: defaultdict[str, deque[float]] = defaultdict(deque)


async def take_turn(service: str, a_minute: int, advice: str) -> None:
    """Returns when one more request fits the limit, and counts it."""
    sent = _sent[service]
    while len(sent) >= a_minute:
        wait = sent[0] + MINUTE - time.monotonic()
        if wait <= 0:
            sent.popleft()
            continue
        if wait >= MINUTE / 30:  # a line for every short wait would bury the steps
            reason = f"{service} takes {a_minute} requests a minute"
            notify(f"Waiting {wait:.0f} s: {reason}. {advice}".strip())
        await asyncio.sleep(wait)
    sent.append(time.monotonic())
