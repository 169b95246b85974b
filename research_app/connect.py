"""The choice between running research on this machine and sending it to a server."""

from contextlib import AbstractAsyncContextManager

from research_app.protocols import AnyDriver
from research_services.environment import Environment


def open_driver(
    environment: Environment, *, typed_here: bool = False
) -> AbstractAsyncContextManager[AnyDriver]:
    # Imported late: a server's client has no need of the graph, which takes a second to load.
    if environment.get("RESEARCH_SERVER"):
        from research_app.remote.driver import RemoteDriver

        return RemoteDriver.open(environment)
    from research_app.driver import Driver

    return Driver.open(environment, typed_here=typed_here)
