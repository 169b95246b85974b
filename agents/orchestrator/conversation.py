"""The conversation as the planner sees it: recent messages whole, older ones summarised once."""

from nodes.run import Run
from prompts.conversation import next_span, summarised
from prompts.summarise import SummaryRequest


def earlier_messages(run: Run, summaries: int) -> list[str]:
    """The messages before the request in hand that no summary covers."""
    speakers = {"human": "User", "ai": "Assistant"}
    return [
        f"{speakers.get(message.type, 'Note')}: {message.text}"
        for message in run.state["messages"][summarised(summaries) : -1]
    ]


async def summarise_old_messages(run: Run) -> list[str]:
    summaries = list(run.state.get("summaries", []))
    while span := next_span(len(summaries), len(run.state["messages"]) - 1):
        outcome = await run.model.ask(SummaryRequest(messages=earlier_messages(run, 0)[span]))
        if outcome.reply is None:
            break  # the messages stay as they are, and a later turn tries again
        summaries.append(outcome.reply.summary[:600])
    return summaries
