"""The conversation as the planner sees it: recent messages whole, older ones summarised once."""

from nodes.run import Run
from prompts.summarise import SummaryRequest
from prompts.views import WHOLE_MESSAGES

FIRST_SPAN = 5  # messages; from the oldest, the spans are 5, 10, 15...


def earlier_messages(run: Run, summaries: int) -> list[str]:
    """The messages before the request in hand that no summary covers."""
    speakers = {"human": "User", "ai": "Assistant"}
    return [
        f"{speakers.get(message.type, 'Note')}: {message.text}"
        for message in run.state["messages"][_summarised(summaries) : -1]
    ]


async def summarise_old_messages(run: Run) -> list[str]:
    summaries = list(run.state.get("summaries", []))
    while span := _next_span(len(summaries), len(run.state["messages"]) - 1):
        outcome = await run.model.ask(SummaryRequest(messages=earlier_messages(run, 0)[span]))
        if outcome.reply is None:
            break  # the messages stay as they are, and a later turn tries again
        summaries.append(outcome.reply.summary[:600])
    return summaries


def _summarised(summaries: int) -> int:
    """How many messages this many summaries cover."""
    return FIRST_SPAN * summaries * (summaries + 1) // 2


def _next_span(summaries: int, messages: int) -> slice | None:
    """The next span, once all of it is older than the messages that are shown whole."""
    span = slice(_summarised(summaries), _summarised(summaries + 1))
    return span if span.stop <= messages - WHOLE_MESSAGES else None
