"""Find a typed reply in whatever a model wrote."""

import json
import re
from collections.abc import Iterator

from pydantic import ValidationError

from prompts.request import R

MOST_CANDIDATES = 50
MOST_PROBLEMS = 5

# Some chat templates open the block in the prompt, so that only its end is in the reply.
_THINKING = re.compile(
    r"\A\s*<(think|thinking|thought)>.*?(?:</\1>|\Z)|\A.*?</think>[ \r]*\n", re.DOTALL
)
_OBJECT_START = re.compile(r'\{\s*["}]')
_DECODER = json.JSONDecoder(strict=False)  # small models put real line breaks in strings


class Unusable(Exception):
    """Says what is wrong, for the model's eyes only: it can quote the reply."""


def parse_reply(text: str, reply_type: type[R]) -> R:
    """The last JSON object that fits, whatever fences, thinking or prose surround it."""
    problem = "it held no complete JSON object"
    reply = None
    for candidate in _objects(_THINKING.sub("", text)):
        try:
            reply = reply_type.model_validate_json(candidate)
        except ValidationError as error:
            problem = "; ".join(
                f"{'.'.join(map(str, each['loc']))[:80]}: {each['msg']}"
                for each in error.errors()[:MOST_PROBLEMS]
            )
    if reply is None:
        raise Unusable(problem)
    return reply


def _objects(text: str) -> Iterator[str]:
    position = 0
    for _ in range(MOST_CANDIDATES):
        start = _OBJECT_START.search(text, position)
        if not start:
            return
        try:
            value, position = _DECODER.raw_decode(text, start.start())
            yield json.dumps(value, allow_nan=False)
        except json.JSONDecodeError as error:
            # Skipping what was read keeps a part of a cut-off reply from passing for the whole.
            position = max(error.pos, start.end())
        except (ValueError, RecursionError):
            return
