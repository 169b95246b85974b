"""A recording whose replies show in a trace as the model calls that they were."""

from typing import Any

import langsmith

from prompts.request import R, Request
from research_core.limits import Allowance
from research_services.models.recording import Recording


class TracedRecording(Recording):
    async def reply(self, request: Request[R], allowance: Allowance) -> R:
        own = allowance.share()  # so that `spent` is this call's alone
        prompt = [_message("system", request.instructions), _message("user", request.text())]
        async with langsmith.trace(
            request.reply_type.__name__,
            "llm",
            inputs={"messages": prompt},
            metadata={"ls_model_name": "recording"},
        ) as span:
            try:
                reply = await super().reply(request, own)
            finally:
                allowance.spend(own.spent)
            sent, written = own.spent["input_tokens"], own.spent["output_tokens"]
            span.set(
                outputs=_message("assistant", reply.model_dump_json()),
                usage_metadata={
                    "input_tokens": sent,
                    "output_tokens": written,
                    "total_tokens": sent + written,
                },
            )
        return reply


def _message(role: str, content: str) -> dict[str, Any]:
    return {"role": role, "content": content}
