"""What a chat server's error means. Servers agree on little, so wording counts beside status."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from research_core.errors import (
    BadReply,
    ContextOverflow,
    Outage,
    RateLimited,
    ResearchError,
    ServiceError,
)
from research_services.models.providers import Provider

LONGEST_DETAIL = 200  # characters

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit.balance|(spend|usage)_limit_exceeded|billing_hard_limit"
    r"|insufficient.(credits|balance)"
)
_BAD_KEY = re.compile(r"(invalid|incorrect).api.key|api.key.(not.valid|invalid)")
_OVERFLOW = re.compile(
    r"context.?(length|window|size|limit)|(prompt|input|request) (is )?too (long|large)"
    r"|too many (input )?tokens|maximum (prompt|model|sequence) length|max_model_len"
    r"|input.{0,20}tokens?.{0,40}exceed|reduce the length|`inputs` tokens"
)
_FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt|moderation")
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|deploymentnotfound|(unknown|invalid|no such|not a valid) model"
    r"|model.{0,120}(not found|not exist)"
)
ABOUT_SCHEMAS = re.compile(
    r"response.?(format|schema)|json.(schema|validate)|structured.output|output.(config.)?format"
    r"|schema is too complex|compiled grammar"
)
_RATE_LIMIT = re.compile(r"rate.limit")


class Rejected(ResearchError):
    """The server will not take the request in this form. Another form may do."""

    def __init__(self, message: str, wording: str) -> None:
        super().__init__(message)
        self.wording = wording


class Unaccepted(Rejected, ServiceError):
    """For a reason other than its size."""


class PromptTooLong(Rejected, ContextOverflow):
    """Prompt and reply cap together pass the window, so a lower cap may do."""


@dataclass(frozen=True)
class Fault:
    status: int  # 200 for an error inside a successful response
    body: object
    retry_after: float | None = None

    def as_error(
        self, model: str, host: str, provider: Provider, redact: Callable[[str], str]
    ) -> ResearchError:
        fields = _error_fields(self.body)
        code = str(fields.get("code"))
        status = int(code) if self.status == 200 and re.fullmatch(r"\d{3}", code) else self.status
        detail = redact(str(fields.get("message") or fields.get("detail") or ""))[:2_000]
        wording = f"{detail} {code} {fields.get('type')} {fields.get('param')}".lower()
        server = f"The model server at {host}"

        if status == 402 or _NO_CREDIT.search(wording):
            broke = f"The account at {host} has no credit left; add some and resume."
            # OpenRouter says this of the reply's cap, and a lower one may do.
            return Unaccepted(broke, wording) if "afford" in wording else ServiceError(broke)
        if status == 401 or _BAD_KEY.search(wording):
            return ServiceError(f"{server} refused the key; check {provider.key_variable}.")
        # One request above a whole minute's quota is a 429 that no wait will mend.
        throttled = status == 429 or (status == 200 and _RATE_LIMIT.search(wording))
        if throttled and "request too large" not in wording:
            return RateLimited(f"{server} is limiting requests; resume later.", self.retry_after)
        if status == 413 or _OVERFLOW.search(wording):
            return PromptTooLong(
                f"The prompt is too long for {model}; lower --context-tokens.", wording
            )
        if _FILTERED.search(wording):
            return filtered(model)
        if status < 500 and _NO_SUCH_MODEL.search(wording):
            return ServiceError(
                f"{server} has no model {model}; name one that it has with --model."
            )
        if status in (404, 405):
            return ServiceError(
                f"{server} does not serve {model} at this address; check --model, "
                f"and {provider.url_variable}, which usually ends in /v1."
            )
        passing = status in (408, 409) or status >= 500 or status == 200
        if passing and not ABOUT_SCHEMAS.search(wording):
            return Outage(f"{server} failed (HTTP {status}); resume later.", self.retry_after)
        return Unaccepted(
            f"{server} refused the request (HTTP {status}{_aside(detail)}); "
            "check --model and what the key may use.",
            wording,
        )


def filtered(model: str) -> BadReply:
    return BadReply(f"A content filter stopped {model}; reword the question or change --model.")


def _error_fields(body: object) -> dict[str, object]:
    if isinstance(body, list) and body:
        return _error_fields(body[0])
    if isinstance(body, dict):
        return _error_fields(body["error"]) if body.get("error") else body
    return {"message": body}


def _aside(detail: str) -> str:
    """The server's own words on one line, unless they are a web page."""
    line = "".join(filter(str.isprintable, " ".join(detail.split())))[:LONGEST_DETAIL]
    return f": {line.rstrip('.')}" if line and not line.startswith("<") else ""
