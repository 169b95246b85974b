"""The model and the search engine of one run, on loopback. All counting happens here."""

import time
import uuid
from dataclasses import replace
from os.path import commonprefix

from benchmarks.cost.calls import TOKENS_A_MESSAGE, Call, Prompt, compact
from research_core.pages import Page
from research_core.passages import best_passages
from tests.fakes.loopback import Loopback, Response

SECONDS_A_REPLY = 0.4
SECONDS_A_TOKEN = 0.01
SECONDS_A_SEARCH = 0.5
SHORTEST_CACHED = 1_024  # tokens


class Server(Loopback):
    """`script(job, prompt)` gives each reply, and remembers nothing between calls."""

    def __init__(self, job, script, count_tokens, latency, filters=False):
        super().__init__()
        self.job, self.script, self.count, self.latency = job, script, count_tokens, latency
        self.filters, self.calls, self.faults, self._prompts = filters, [], [], []

    def respond(self, request):
        arrived = time.monotonic()
        if request.path.endswith("/search"):
            self._wait(arrived, SECONDS_A_SEARCH)
            query = request.json["query"]
            return Response({"query": query, "results": self._results(query)})
        try:
            return Response(self._complete(Prompt(request.json), arrived))
        except Exception as error:  # a system may swallow the 400, so the run is marked as well
            self.faults.append(f"the script has no reply to a request: {error!r}")
            return Response({"error": {"message": self.faults[-1]}}, 400)

    def _results(self, query):
        # Tavily's fields for whole pages; for snippets Tavily's and Perplexity's.
        fields = ("raw_content",) if self.job.results == "pages" else ("content", "snippet")
        results = self.job.searched_by(query).results
        return [
            {"title": result.title, "url": result.url, "content": ""}
            | dict.fromkeys(fields, result.text)
            for result in (_filtered(query, results) if self.filters else results)
        ]

    def _seen(self, prompt):
        """The tokens that an ideal prompt cache would hold: the longest start sent before."""
        text = prompt.schemas + prompt.text()
        starts = [commonprefix([text, earlier]) for earlier in self._prompts]  # noqa: RUF071
        self._prompts.append(text)
        seen = self.count(max(starts, key=len, default=""))
        return seen if seen >= SHORTEST_CACHED else 0

    def _complete(self, prompt, arrived):
        reply = self.script(self.job, prompt)
        instructions = self.count(prompt.instructions)
        framing = TOKENS_A_MESSAGE * len(prompt.body["messages"])
        tokens = {
            "instructions": instructions,
            "schema": self.count(prompt.schemas),
            "body": self.count(prompt.text()) - instructions + framing,
            "reply": self.count(reply.text),
            "seen": self._seen(prompt),
        }
        self._wait(arrived, SECONDS_A_REPLY + SECONDS_A_TOKEN * tokens["reply"])
        kind = prompt.format.get("name", "")
        call = Call(kind, prompt.instructions, tokens, reply, arrived, time.monotonic())
        self.calls.append(call)
        return _completion(call, prompt.body["model"])

    def _wait(self, arrived, seconds):
        """The server's own work counts towards the wait."""
        self.closing.wait(arrived + seconds * self.latency - time.monotonic())


def _filtered(query, results):
    """Each result cut to its lines in the first batch of our own passage filter."""
    pages = [Page(address=one.url, title=one.title, text=one.text) for one in results]
    kept = {}
    for passage in next(iter(best_passages(query, pages)), []):
        lines = kept.setdefault(passage["source"]["address"], [])
        lines += [line["text"] for line in passage["lines"]]
    return [replace(one, text=" ".join(kept[one.url])) for one in results if one.url in kept]


def _completion(call, model):
    message = {"role": "assistant", "content": call.reply.content or None}
    if call.reply.tool_calls:
        message["tool_calls"] = [
            {
                "id": f"call_{uuid.uuid4().hex}",
                "type": "function",
                "function": {"name": name, "arguments": compact(arguments)},
            }
            for name, arguments in call.reply.tool_calls
        ]
    reason = "tool_calls" if call.reply.tool_calls else "stop"
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "finish_reason": reason, "message": message}],
        "usage": {
            "prompt_tokens": call.prompt_tokens,
            "completion_tokens": call.tokens["reply"],
            "total_tokens": call.prompt_tokens + call.tokens["reply"],
        },
    }
