"""The library only saves work, so research goes on without one that is damaged."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from research_core.errors import ResearchError
from research_services.notices import notify_once

P = ParamSpec("P")
T = TypeVar("T")
Method = Callable[P, Coroutine[Any, Any, T]]


class DamagedLibrary(ResearchError):
    """Raised by a store whose file cannot be read."""


def if_damaged(instead: Any) -> Callable[[Method[P, T]], Method[P, T]]:
    """The method then tells the run's watcher, and returns `instead`."""

    def decorate(method: Method[P, T]) -> Method[P, T]:
        @wraps(method)
        async def guarded(*arguments: P.args, **options: P.kwargs) -> Any:
            try:
                return await method(*arguments, **options)
            except DamagedLibrary as error:
                notify_once(f"Going on without the library. {error}")
                return instead

        return guarded

    return decorate
