"""Plays the scripted cases, in a home of their own that is gone afterwards."""

import tempfile
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from research_app.calculator import calculate
from research_app.driver import Driver
from research_app.events import Event
from research_app.threads import new_thread_name
from research_services.demos import DEMO_NOTICE, case_named
from research_services.demos.services import OnSamples, Replayed
from research_services.environment import Environment


async def play(
    name: str, environment: Environment, *, pace: float = 0, live: bool = False
) -> AsyncGenerator[Event, None]:
    """With `live` the configured model replies, and it still reads the sample pages."""
    case = case_named(name)
    choices = case.settings | case.sources | {"pace": pace}
    with tempfile.TemporaryDirectory(prefix="research-demo-") as home:
        environment = environment.changed(RESEARCH_HOME=home, RESEARCH_DEMO="")
        async with (
            Driver.open(environment) as driver,
            aclosing((OnSamples if live else Replayed)(environment, name)) as services,
        ):
            if case.graph == "phase1":
                run = calculate(case.question, choices, services)
            else:
                driver = replace(driver, services=services)
                run = driver.ask(f"demo-{name}-{new_thread_name()}", case.question, choices)
            async with aclosing(run) as events:
                async for event in events:
                    if event["type"] != "result":
                        yield event
    assert event["type"] == "result"
    if not live:  # the calculator says it in a message, which a result does not hold
        event["result"]["notice"] = DEMO_NOTICE
    yield event  # after the tidying up, since a watcher may stop listening at the result
