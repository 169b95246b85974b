"""A stored thread as the events that its runs gave, with the answer of every turn."""

from collections.abc import AsyncIterator

from research_app.driver import Driver
from research_app.events import Event, step_taken
from research_app.results import result_of
from research_app.threads import Thread, history
from research_core.document.fold import reduce_document
from research_core.document.queries import empty_document
from research_core.limits import add_usage, usage


async def past_events(driver: Driver, thread: Thread) -> AsyncIterator[Event]:
    imported = (await driver.state(thread, await history.first_checkpoint(thread))).values
    document, spent = imported.get("research_document") or empty_document(), usage()
    if imported.get("conclusion"):
        yield {"type": "result", "result": result_of(thread.name, imported)}
    for update in await history.updates(thread):
        yield (step := step_taken(update))
        document = reduce_document(document, [step["operations"]])
        spent = add_usage(usage() if step["node"] == "initialization" else spent, step["spent"])
        if update.get("conclusion"):
            state = update | {"research_document": document, "usage": spent}
            yield {"type": "result", "result": result_of(thread.name, state)}
