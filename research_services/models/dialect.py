"""The form of request that a server takes, learned from what it rejects."""

import re
from dataclasses import dataclass, replace
from typing import Any

from prompts.request import Reply
from prompts.schema import strict_schema
from research_services.models.faults import ABOUT_SCHEMAS

LONGEST_REPLY = 16_000  # tokens; a model's hidden reasoning counts too
LOWEST_CAP = 1_000

_OPENAI_MODEL = re.compile(r"gpt-\d|o\d")
_CHARGES_FOR_CACHING = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_ABOUT_THE_CAP = re.compile(r"max_(new_|completion_)?tokens|completion|output|afford")
_TOO_HIGH = re.compile(r"too large|at most|maximum|(less|greater) than|exceed|range|afford|<=|>")
# The least effort that each family may take, in the order in which to try. A name that is not
# here may be a server that refuses the field without naming it.
_LEAST_EFFORTS = {
    r"gpt-[\d.]+-luna": ("none", "low"),
    r"gpt-[5-9]|o\d|claude-": ("low",),
    r"gemini-": ("minimal", "low"),
}


@dataclass(frozen=True)
class Dialect:
    cap_fields: tuple[str, ...]
    least_efforts: tuple[str, ...] = ()
    marks_cache: bool = False  # else each prompt would be written to the cache whole, at a price
    longest_reply: int = LONGEST_REPLY
    takes_temperature: bool = True
    takes_schema: bool = True
    schema_in_prompt: bool = False
    may_be_weak: bool = False  # as any model of an unknown family

    @classmethod
    def first_guess(cls, model: str) -> "Dialect":
        efforts = next((e for names, e in _LEAST_EFFORTS.items() if re.match(names, model)), ())
        # OpenAI refuses the old name for the cap, Ollama ignores the new one, Gemini takes one.
        if _OPENAI_MODEL.match(model):
            return cls(("max_completion_tokens",), efforts, bool(_CHARGES_FOR_CACHING.match(model)))
        if efforts:
            return cls(("max_tokens",), efforts)
        return cls(("max_tokens", "max_completion_tokens"), may_be_weak=True)

    def fields(
        self, reply_type: type[Reply], cap: int, effort: str | None, temperature: float | None
    ) -> dict[str, Any]:
        fields: dict[str, Any] = dict.fromkeys(self.cap_fields, cap)
        if self.takes_schema:
            schema = {"name": reply_type.__name__, "schema": strict_schema(reply_type)}
            fields["response_format"] = {
                "type": "json_schema",
                "json_schema": schema | {"strict": True},
            }
        if effort:
            fields["reasoning_effort"] = effort
        if temperature is not None and self.takes_temperature:
            fields["temperature"] = temperature
        if self.marks_cache:
            fields["prompt_cache_options"] = {"mode": "explicit"}
        return fields

    def after_rejection(self, wording: str, sent: dict[str, Any]) -> "Dialect | None":
        """The next form to try, if the server's words suggest one. Each step gives something up."""
        if "temperature" in sent and "temperature" in wording:
            return replace(self, takes_temperature=False)
        if self.marks_cache and re.search("prompt_cache|cache_control", wording):
            return replace(self, marks_cache=False)
        if self.least_efforts and is_about_effort(wording, sent):
            return replace(self, least_efforts=self.least_efforts[1:])
        if self.takes_schema and ABOUT_SCHEMAS.search(wording):
            return replace(self, takes_schema=False, schema_in_prompt=True)
        if _ABOUT_THE_CAP.search(wording) and _TOO_HIGH.search(wording):
            lower = self.longest_reply // 4
            return replace(self, longest_reply=lower) if lower >= LOWEST_CAP else None
        named = re.search(r"max_(completion_)?tokens", wording)
        if named and named[0] in self.cap_fields and self.cap_fields != ("max_tokens",):
            other = "max_tokens" if named[1] else "max_completion_tokens"
            return replace(self, cap_fields=(other,))
        return None


def is_about_effort(wording: str, sent: dict[str, Any]) -> bool:
    return "reasoning_effort" in sent and bool(re.search("effort|thinking", wording))
