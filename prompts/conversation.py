"""Which messages of a long conversation are summarised: spans of 5, 10, 15... from the oldest."""

WHOLE_MESSAGES = 10
FIRST_SPAN = 5


def summarised(summaries: int) -> int:
    """How many messages this many summaries cover."""
    return FIRST_SPAN * summaries * (summaries + 1) // 2


def next_span(summaries: int, messages: int) -> slice | None:
    """The next span, once all of it is older than the messages that are shown whole."""
    span = slice(summarised(summaries), summarised(summaries + 1))
    return span if span.stop <= messages - WHOLE_MESSAGES else None
