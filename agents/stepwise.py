"""With --stepwise, the model picks each of a subagent's steps."""

from collections.abc import Sequence

from nodes.run import Run
from nodes.turn import Turn, failed
from prompts.choose import ChoiceRequest


async def choose(run: Run, steps: Sequence[str]) -> tuple[int, Turn]:
    """The position of the step that the model picks; the first, without a usable reply."""
    last_result = run.state["step"]["line"]
    request = ChoiceRequest(document=run.document, last_result=last_result, steps=steps)
    outcome = await run.model.ask(request)
    number = outcome.reply.step if outcome.reply else 1
    return number - 1 if 1 <= number <= len(steps) else 0, failed(outcome.failure)
