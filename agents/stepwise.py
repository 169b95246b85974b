"""With --stepwise, the model picks each of a subagent's steps."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from nodes.run import Run
from nodes.turn import Turn, failed
from prompts.choose import ChoiceRequest

T = TypeVar("T")


async def chosen_first(
    run: Run, queue: Sequence[T], allowed: Sequence[T], named: Callable[[T], str]
) -> tuple[list[T], Turn]:
    """The queue, led by the allowed step that the model picks; without a reply, by the first."""
    last_result, steps = run.state["step"]["line"], [*map(named, allowed)]
    request = ChoiceRequest(document=run.document, last_result=last_result, steps=steps)
    outcome = await run.model.ask(request)
    number = outcome.reply.step if outcome.reply else 1
    at = queue.index(allowed[number - 1 if 1 <= number <= len(allowed) else 0])
    return [queue[at], *queue[:at], *queue[at + 1 :]], failed(outcome.failure)
