"""What a run's calls would cost at the list prices of the two default models."""

from research_services.environment import Environment
from research_services.models.prices import Tariff, Tokens
from research_services.models.providers import OPENAI

# The graph's readers, and open-deep-research's page summaries, which it too gives to a small model.
_ON_THE_CHEAP_MODEL = {"Reading", "WiderReading", "ClaimCheck", "Summary"}
_STRONG, _CHEAP = (
    Tariff(name, OPENAI.url, Environment({})) for name in (OPENAI.strong, OPENAI.reader)
)


def dollars(calls, *, cached=False):
    """With `cached`, the start of a prompt that was sent before has the cache's price."""
    return sum(
        (_CHEAP if call.kind in _ON_THE_CHEAP_MODEL else _STRONG).cost(
            Tokens(call.prompt_tokens, call.tokens["reply"], call.tokens["seen"] * cached)
        )
        for call in calls
    )
